// The window's commands, the popup and the CLI take seeded turns at one rule list. SAYSO_SEED sets the
// seed. The policy crate's test of this name tries many more orders, without the programs around it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/index.js";
import { openSettings, put, rule } from "./settings/window.js";

const TURNS = 120;
const ACTIONS = ["allow", "ask", "deny"];
const CALLS = ["git push origin a", "git push fork a", "git commit -m a", "make docs", "make deploy", "cargo test"];
const PATTERNS = ["git *", "git push *", "git push origin *", "git commit *", "make *", "make deploy", "cargo *"];

const matches = ({ pattern }, call) => `${call} `.startsWith(`${pattern.replace(/ \*$/, "")} `);

/** Gives whole numbers below the one that it is asked with. */
function generator(seed) {
  let state = seed;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

async function decisions(box) {
  const input = CALLS.map((command) => `${JSON.stringify({ tool: "bash", cwd: box.project, command })}\n`).join("");
  return (await box.sayso(["check", "--json"], { input })).stdout.trim().split("\n").map((line) => JSON.parse(line));
}

function assertSameApartFrom(rules, before, after, story) {
  const others = (decided) => CALLS.flatMap((call, at) => (rules.some((rule) => matches(rule, call)) ? [] : [[call, decided[at].verdict]]));
  assert.deepEqual(others(after), others(before), story.join("\n"));
}

/** An edit as the window sends it, the rules that it is about, and the same for the CLI. */
function anyEdit(box, random, seen) {
  const anyRule = () => rule(ACTIONS[random(3)], PATTERNS[random(PATTERNS.length)]);
  const [index, to, added] = [random(seen.length || 1), random(seen.length || 1), anyRule()];
  const old = seen[index];
  switch (old ? random(6) : 0) {
    case 0:
      return [{ op: "add", rule: added, at: to }, [added], ["add", added.action, added.pattern, "--at", to + 1]];
    case 1: {
      const allow = { ...added, action: "allow" };
      return [{ op: "add_first", rule: allow }, [allow], ["add", "allow", allow.pattern, "--at", 1]];
    }
    case 2:
      return [{ op: "change", index, old, new: { ...old, action: added.action } }, [old], ["set", index + 1, added.action]];
    case 3:
      return [{ op: "move", index, rule: old, to, past: seen[to] }, [old], ["move", index + 1, to + 1]];
    case 4: {
      const rules = [added, anyRule()];
      const file = box.write("~/import.json", JSON.stringify({ version: 1, rules }));
      return [{ op: "import", rules, replace: false }, rules, ["import", file]];
    }
    default:
      return [{ op: "delete", index, rule: old }, [old], ["delete", index + 1]];
  }
}

test("edits, undos and imports from every side change no verdict but the one asked for", needs.windows, async (t) => {
  const window = await openSettings(t, { settings: { rules: [rule("allow", "git *"), rule("deny", "git push *")] } });
  const { box, page } = window;
  const random = generator(Number(process.env.SAYSO_SEED ?? 1));
  const [undoable, story, done] = [[], [], { window: 0, cli: 0, popup: 0, undo: 0 }];
  let [now, onScreen] = [await decisions(box), box.readSettings().rules];

  for (let turn = 0; turn < TURNS; turn += 1) {
    const asking = now.findIndex(({ always }) => always?.length > 0);
    let side = ["window", "window", "window", "undo", "undo", "cli", "popup"][random(7)];
    if ((side === "undo" && undoable.length === 0) || (side === "popup" && asking < 0)) side = "cli";
    const [edit, touched, words] = anyEdit(box, random, side === "window" ? onScreen : box.readSettings().rules);
    story.push(JSON.stringify(box.readSettings().rules), `${side} ${JSON.stringify(edit)}`);
    let [about, undone] = [touched, undefined];

    if (side === "window") {
      const { value, error } = await page.invoke("edit_rules", { edit });
      assert.ok(value || error.code === "stale", JSON.stringify(error));
      if (value?.undo) undoable.push({ token: value.undo, before: now, about, since: [] });
    } else if (side === "undo") {
      const last = undoable.pop();
      const { error } = await page.invoke("undo", { token: last.token });
      assert.ok(!error || (error.code === "stale" && last.since.length > 0), JSON.stringify(error));
      [about, undone] = [last.about, error ? undefined : last];
    } else if (side === "cli") {
      const { status, stderr } = await box.sayso(["rules", ...words.map(String)]);
      assert.equal(status, 0, stderr);
    } else {
      about = now[asking].always;
      assert.ok("approved" in (await put(window, CALLS[asking], (popup) => popup.always({ scope: "everywhere" }))));
    }

    const after = await decisions(box);
    assertSameApartFrom(about, now, after, story);
    if (undone) assertSameApartFrom(undone.since, undone.before, after, story);
    else if (side !== "window") undoable.forEach(({ since }) => since.push(...about));
    if (side === "popup" || (side !== "undo" && ["import", "add_first"].includes(edit.op))) {
      const lostDenies = CALLS.filter((_, at) => now[at].verdict === "deny" && after[at].verdict !== "deny");
      assert.deepEqual(lostDenies, [], story.join("\n"));
    }
    done[side] += 1;
    now = after;
    // The window may not have heard of another's change when it makes its own.
    if (side === "window" || side === "undo" || random(2)) onScreen = box.readSettings().rules;
  }
  assert.ok(Object.values(done).every((turns) => turns > 0), JSON.stringify(done));
  t.diagnostic(JSON.stringify(done));
});
