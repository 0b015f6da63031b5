import assert from "node:assert/strict";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { ask, needs, scratch, startApp, until } from "../support/index.js";

const MARKUP = "<img src=x onerror=alert(1)>";
const bash = (command, more) => ({ tool: "bash", command, ...more });
const edit = (path, change) => ({ tool: "write_file", path, edits: [{ path, change }] });

test("each kind of call is shown for what it is", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);

  /** Every popup must also pass axe in both themes, and show no markup as markup. */
  const shows = (name, request, check, settings = {}) =>
    t.test(name, async (t) => {
      box.writeSettings(settings);
      const asked = ask(box, request);
      t.after(asked.leave);
      const popup = await app.popup();
      await popup.armed();
      await check(popup, await popup.text());
      assert.equal(await popup.count("img, script:not([src]), iframe"), 0);
      for (const theme of ["dark", "light"]) {
        await app.theme(theme);
        assert.deepEqual(await popup.axe(), []);
      }
    });

  await shows("a line, with the parts that ask marked", bash("git status && npm install left-pad"), async (popup, text) => {
    assert.match(text, /^Claude Code wants to run a command/);
    const marked = () => [...document.querySelectorAll(".asks")].map((span) => span.textContent).join("");
    assert.equal(await popup.eval(marked), "npm install left-pad");
    await popup.press("1 other part is already allowed");
    await popup.waitFor("git status", "section");
    await popup.editRule();
  });

  await shows("one command, whose allowed file is no other part", bash("./deploy.sh --release < notes.txt"), (_, text) => {
    assert.match(text, /1 file that it uses is already allowed/);
  });

  await shows("a guard's reason", bash("git reset --hard"), async (popup, text) => {
    assert.equal(await popup.count(".guarded"), 1);
    assert.doesNotMatch(text, /Allow once/);
  });

  await shows("hidden characters and blank lines", bash(`touch a\u202eb\u200b\x1b${"\n".repeat(40)}touch c`), (_, text) => {
    assert.match(text, /touch a<U\+202E>b<U\+200B><U\+001B>\s+<39 blank lines>\s+touch c/);
    assert.doesNotMatch(text, /[\u202e\u200b]/);
  });

  const long = Array.from({ length: 2000 }, (_, line) => `line ${line}`).join("\n");
  await shows("a long command, to its end", bash(`cat > notes <<'END'\n${long}\nEND\ntouch last`), async (popup, text) => {
    assert.match(text, /More below/);
    await scrollTo(popup, "touch last");
  });

  await shows("a fetch from a look-alike name", { tool: "fetch", url: "https://аpple.test/login" }, async (popup, text) => {
    assert.equal(await popup.text("[aria-label=Address] strong"), "xn--pple-43d.test");
    assert.match(text, /\/login[^]*may imitate another/);
  });

  await shows("a browser's shell call", { tool: "browser_shell", command: "touch a" }, (_, text) => assert.match(text, /touch a/));

  const sandboxed = { sandbox: { enabled: true, auto_allow: false } };
  const connection = { tool: "connect", url: "https://packages.test", command: "npm ci" };
  await shows("a connection, with its command", connection, (_, text) => assert.match(text, /packages\.test\s+npm ci/), sandboxed);
  await shows("a confined command", bash("touch a"), (_, text) => assert.match(text, /Runs in the sandbox/), sandboxed);
  await shows(
    "a run outside the sandbox",
    bash("touch a", { sandbox: "outside" }),
    (_, text) => assert.match(text, /Asks to run outside the sandbox/),
    sandboxed,
  );

  const everyday = { presets: ["build"], sandbox: { enabled: true } };
  const needsLogin = async (popup, text) => {
    assert.match(text, /Will run outside the sandbox\s+Anything else in the line stays in the sandbox[^]*needs a login/);
    assert.match(await popup.text(".always"), /git push \*\s+outside the sandbox/);
  };
  await shows("a command that cannot work in the sandbox", bash("make test && git push origin main"), needsLogin, everyday);
  const wantsEnvFiles = (_, text) => {
    assert.match(text, /wants the env files[^]*make test[^]*secrets are masked[^]*Always allow builds and tests to read env files/);
  };
  await shows("a build that opens an env file", { tool: "build_secrets", command: "make test" }, wantsEnvFiles, everyday);
  const dependency = { tool: "build_read", command: "npm test", args: { path: box.path("~/code/lib") } };
  const wantsPath = (_, text) => assert.match(text, /wants a hidden path[^]*npm test[^]*read ~\/code\/lib\s[^]*stay read-only/);
  await shows("a build that needs a folder beside the project", dependency, wantsPath, everyday);

  box.write("~/.claude/skills/pdf/SKILL.md", "---\nname: pdf\n---\n");
  const script = box.write("~/.claude/skills/pdf/scripts/merge.py", `print("${MARKUP}")\n`);
  await shows("a skill's script, with its source", bash(`python3 ${script}`), (_, text) => {
    assert.ok(text.includes("Skill: pdf") && text.includes(`print("${MARKUP}")`), text);
  });

  symlinkSync(box.write("~/notes/real.md", "one\ntwo\nthree\n"), box.path("link.md"));
  await shows("an edit through a link", edit("link.md", { kind: "replace", old: "two", new: "2", all: false }), async (popup, text) => {
    assert.match(text, /Really leads to ~\/notes\/real\.md/);
    assert.deepEqual([await popup.text(".removed code"), await popup.text(".added code")], ["two", "2"]);
  });

  const rows = Array.from({ length: 10_000 }, (_, row) => `row ${row + 1}\n`).join("");
  await shows("a diff of 10,000 lines, drawn as it is read", edit("rows.txt", { kind: "write", content: rows }), async (popup, text) => {
    assert.match(text, /\+10,?000/);
    assert.ok((await popup.count(".line")) < 500);
    await scrollTo(popup, "row 10000");
  });

  await shows("a tool, with its arguments", { tool: "mcp__tracker__file", args: { title: MARKUP, count: 2 } }, (_, text) => {
    assert.match(text, /mcp__tracker__file\s+title\s+"?<img src=x onerror=alert\(1\)>"?\s+count\s+2/);
  });

  for (const [place, request] of Object.entries({
    "a command": bash(`touch '${MARKUP}'`),
    "a path": edit(`${MARKUP}.txt`, { kind: "write", content: MARKUP }),
    "a URL": { tool: "fetch", url: `https://docs.test/?q=${MARKUP}` },
    "an agent's name": bash("touch a", { agent: MARKUP }),
  })) {
    await shows(`markup in ${place}`, request, (_, text) => assert.ok(text.includes(MARKUP), text));
  }

  const reply = { choices: [{ message: { content: JSON.stringify({ label: "RISKY", reason: "It changes files." }) } }] };
  const model = createServer((_, response) => response.end(JSON.stringify(reply))).listen(0, "127.0.0.1");
  t.after(() => model.close());
  await once(model, "listening");
  await shows(
    "the classifier's label and reason",
    bash("frobnicate --all"),
    (_, text) => assert.match(text, /classifier says RISKY\s+It changes files\./),
    {
      enable_llm_classifier: true,
      classifier: { endpoint: `http://127.0.0.1:${model.address().port}/v1`, model: "mock", timeout_seconds: 60 },
    },
  );
});

test("an edit's popup can allow edits in that project", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const write = (path, more) => ask(box, { ...edit(path, { kind: "write", content: "x\n" }), ...more }).outcome;

  const first = write("a.txt");
  await (await app.popup()).answer("Allow edits in this project until Sayso quits");
  assert.ok((await first).approved);
  assert.ok((await write("b.txt")).approved);

  const elsewhere = write("c.txt", { cwd: box.addProject("blog") });
  await (await app.popup()).skip();
  assert.ok((await elsewhere).refused);
});

test("at 200% zoom all of the popup is still in reach", needs.windows, async (t) => {
  const box = scratch(t);
  const app = await startApp(box);
  const asked = ask(box, bash("npm install left-pad"));
  const popup = await app.popup();
  assert.equal((await popup.invoke("plugin:webview|set_webview_zoom", { value: 2 })).error, undefined);
  const fits = () => {
    const inside = ({ left, right }) => left >= 0 && right <= innerWidth;
    const buttons = [...document.querySelectorAll("button")];
    return innerWidth === 270 && buttons.every((button) => inside(button.getBoundingClientRect()));
  };
  await until("the popup to reflow", () => popup.eval(fits));
  await popup.armed();
  await popup.eval(() => document.querySelector("button.allow").click());
  assert.ok((await asked.outcome).approved);
});

function scrollTo(popup, last) {
  const scroll = (last) => {
    const view = document.querySelector(".view");
    view.scrollTop = view.scrollHeight;
    return view.innerText.trimEnd().endsWith(last) && !document.querySelector(".panel .more");
  };
  return until(`"${last}" at the end`, () => popup.eval(scroll, last));
}
