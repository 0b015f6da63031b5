import { expect, test, vi } from "vitest";
import { Toaster } from "../src/settings/state/toast.svelte";
import { BackendError } from "../src/shared/backend";

function withChanges(...texts: string[]): { toast: Toaster; undone: string[] } {
  const [toast, undone] = [new Toaster(), [] as string[]];
  for (const text of texts) toast.changed(text, async () => undone.push(text));
  return { toast, undone };
}

test("changes are undone from the last to the first, whatever was said or failed in between", async () => {
  const { toast, undone } = withChanges("first", "second");
  toast.say("Saved the rules");
  await toast.undo();
  toast.fail(new BackendError("invalid", "the rule has an empty pattern", "write a command"));
  expect([toast.message?.text, toast.change?.text]).toEqual(["The rule has an empty pattern. Write a command.", "first"]);
  toast.hideChange();
  expect(toast.change).toBeUndefined();
  await toast.undo();
  await toast.undo();
  expect(undone).toEqual(["second", "first"]);
});

test("undos that fail can be tried again, in their order", async () => {
  const toast = new Toaster();
  const undo = vi.fn().mockRejectedValue(new BackendError("disk_full", "the disk is full"));
  for (const text of ["first", "second"]) toast.changed(text, undo);
  await Promise.all([toast.undo(), toast.undo()]);
  expect([toast.message, toast.change?.text]).toEqual([{ text: "The disk is full.", failed: true }, "second"]);
});

test("a change that can never be undone makes way for the one before it", async () => {
  const { toast } = withChanges("first");
  toast.changed("second", () => Promise.reject(new BackendError("stale", "the rule list changed")));
  await toast.undo();
  expect(toast.message?.text).toMatch(/^That cannot be undone any more/);
  expect(toast.change?.text).toBe("first");
});

test("nothing is undone once the page has been left", async () => {
  const { toast, undone } = withChanges("first");
  toast.clear();
  await toast.undo();
  expect(undone).toEqual([]);
});
