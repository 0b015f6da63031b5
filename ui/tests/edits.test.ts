import { beforeEach, expect, test, vi } from "vitest";
import type { Rule } from "../src/generated/Rule";
import type { RuleEdit } from "../src/generated/RuleEdit";
import type { SavedEdit } from "../src/generated/SavedEdit";
import * as api from "../src/settings/api";
import { placed, save } from "../src/settings/rules/edits";
import { limits, summary } from "../src/settings/rules/wording";
import { stored } from "../src/settings/state/stored.svelte";
import { toast } from "../src/settings/state/toast.svelte";
import { request } from "./sample";

vi.mock("../src/settings/api");

const rule: Rule = { action: "deny", kind: "command", pattern: "git push" };
const first = { index: 2, rule };

beforeEach(() => {
  vi.resetAllMocks();
  toast.clear();
});

test("a saved edit is announced with its warnings, and undone by what the backend gave for it", async () => {
  const saved: SavedEdit = { first, notes: [{ kind: "overrides", text: "It overrides rule 1" }], undo: "token" };
  vi.mocked(api.editRules).mockResolvedValue(saved);
  expect(await save({ op: "add", rule: { ...rule, pattern: "'git push'" } })).toEqual(first);
  expect(toast.change).toMatchObject({ text: "Added Deny `git push` as rule 3", warnings: ["It overrides rule 1"] });
  await toast.undo();
  expect(api.undo).toHaveBeenCalledExactlyOnceWith("token");
});

test("an edit that changes nothing says why, and offers no undo", async () => {
  vi.mocked(api.editRules).mockResolvedValue({ first, notes: [{ kind: "unchanged", text: "It is there already" }], undo: null });
  await save({ op: "add_first", rule });
  expect([toast.message?.text, toast.change]).toEqual(["It is there already", undefined]);
});

test("changes run one at a time, and the settings are read again also after one that fails", async () => {
  const steps: string[] = [];
  vi.mocked(api.loadSettings, { partial: true }).mockImplementation(async () => (steps.push("load"), {}));
  const failing = stored.change(() => (steps.push("first"), Promise.reject(new Error("read-only"))));
  const next = stored.change(async () => steps.push("second"));
  await expect(failing).rejects.toThrow("read-only");
  await next;
  expect(steps).toEqual(["first", "load", "second", "load"]);
});

test("each kind of edit is summed up with the place that its rule really got", () => {
  const edits: [RuleEdit, string][] = [
    [{ op: "delete", index: 0, rule }, "Deleted Deny `git push`"],
    [{ op: "change", index: 0, old: rule, new: rule }, "Rule 3 is now Deny `git push`"],
    [{ op: "move", index: 0, rule, to: 1, past: rule }, "Deny `git push` is now rule 3"],
    [{ op: "import", rules: [rule], replace: false }, "Imported 1 rule"],
    [{ op: "remember", rules: [rule], request: request() }, "Added Deny `git push` as rule 3"],
    [{ op: "for_call", rules: [rule, rule], request: request() }, "Added 2 rules"],
  ];
  for (const [edit, words] of edits) expect(summary(edit, first)).toBe(words);
});

test("a rule keeps its index in a filtered list, and shows all that narrows it", () => {
  const narrow: Rule = { ...rule, kind: "tool", exact: true, args: { sql: "select 1" }, project: "/code/shop/" };
  expect(placed([rule, narrow], ({ kind }) => kind === "tool")).toEqual([{ index: 1, rule: narrow }]);
  expect([limits(narrow), limits(rule)]).toEqual(['exactly · sql="select 1" · in shop', ""]);
});
