import assert from "node:assert/strict";
import { test } from "node:test";
import { AUTO, CONFINED, mcpClient, rule, sleeper, webServer } from "../support/acting.js";
import { needs, scratch, until } from "../support/index.js";

function addSkill(box, name, policy = "") {
  box.write(`.claude/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: A test\n${policy}---\n`);
  box.write(`.claude/skills/${name}/scripts/greet.py`, "import sys\nprint('hello', sys.argv[1:])\n");
  return box.path(`.claude/skills/${name}`);
}

test("bash gives output and status, and a refusal is a tool error", async (t) => {
  const box = scratch(t, { settings: { ...AUTO, rules: [{ ...rule("deny", "command", "touch *"), reason: "No" }] } });
  box.write("sub/x", "");
  const { client, call } = await mcpClient(t, box);
  assert.deepEqual((await client.listTools()).tools.map((tool) => tool.name), ["bash", "fetch", "run_skill_script"]);
  assert.deepEqual(await call("bash", { command: "cat; ls; echo e >&2", cwd: "sub" }), { text: "x\ne\n", isError: false });
  assert.deepEqual(await call("bash", { command: "printf a; exit 3" }), { text: "a\n[exit status 3]", isError: true });
  for (const [args, why] of [
    [{ command: "touch y" }, /refused.*No/],
    [{}, /missing field `command`/],
    [{ command: "ls", cwd: "gone" }, /not a folder/],
    [{ command: "ls", timeout_seconds: -1 }, /above 0/],
  ]) {
    const { text, isError } = await call("bash", args);
    assert.match(text, why);
    assert.ok(isError);
  }
  assert.ok(!box.exists("y"));
  await assert.rejects(call("other", {}), /no tool `other`/);
});

test("output is capped, keeping its start and its end", async (t) => {
  const { call } = await mcpClient(t, scratch(t, { settings: AUTO }));
  const { text } = await call("bash", { command: "seq -f %.0f 1000000" });
  assert.match(text, /^1\n2\n[^]*\[6823360 bytes left out\][^]*\n1000000\n$/);
  assert.ok(text.length < 66_000);
});

for (const [way, settings] of [["plain", AUTO], ["confined", CONFINED]]) {
  test(`a timeout, a cancellation and the client's end each kill a ${way} command`, async (t) => {
    const { client, call } = await mcpClient(t, scratch(t, { settings }));
    const { line, count } = sleeper();
    const command = `${line} & ${line}`;
    const timedOut = await call("bash", { command, timeout_seconds: 1 });
    assert.deepEqual([timedOut, count()], [{ text: "[timed out after 1 seconds, and was killed]", isError: true }, 0]);

    const abort = new AbortController();
    for (const [end, options] of [[() => abort.abort(), { signal: abort.signal }], [() => client.close()]]) {
      const settled = Promise.allSettled([call("bash", { command }, options)]);
      await until("both children", () => count() === 2);
      assert.equal((await call("bash", { command: "echo meanwhile" })).text, "meanwhile\n");
      await end();
      await settled;
      await until("no children", () => count() === 0);
    }
  });
}

test("a call reports progress while it waits, and a cancelled one is withdrawn", needs.terminal, async (t) => {
  const box = scratch(t);
  const gate = box.terminal(["serve"]);
  await until("the gate", () => box.exists("~/.local/state/sayso/run/gate.sock"));
  const { call } = await mcpClient(t, box);
  const abort = new AbortController();
  const rejected = assert.rejects(call("bash", { command: "touch withdrawn" }, { signal: abort.signal }));
  await gate.expect(/Test Client[^]*touch withdrawn[^]*Allow\?/);
  abort.abort();
  await rejected;

  const progress = [];
  const waiting = call("bash", { command: "touch allowed" }, { onprogress: (report) => progress.push(report) });
  await gate.expect(/touch allowed[^]*Allow\?/);
  await until("progress", () => progress.length >= 2);
  assert.deepEqual(progress[1], { progress: 2, message: "Waiting for the person's approval" });
  gate.write("y\n");
  assert.equal((await waiting).isError, false);
  assert.deepEqual([box.exists("allowed"), box.exists("withdrawn")], [true, false]);
});

test("the project stays where the server started", async (t) => {
  const box = scratch(t);
  const other = box.addProject("other");
  box.write(`${other}/notes`, "theirs");
  box.write("notes", "ours");
  const { call } = await mcpClient(t, box);
  assert.deepEqual(await call("bash", { command: "cat notes" }), { text: "ours", isError: false });
  const moved = await call("bash", { command: "cat notes", cwd: other });
  assert.match(moved.text, /outside the project/i);
});

test("fetch is gated at each host, and its text is capped", async (t) => {
  const server = await webServer(t, (request, response) => {
    if (request.url === "/away") response.writeHead(302, { location: `${server.named("b")}/refused` });
    if (request.url === "/latin") response.setHeader("content-type", "text/plain; charset=iso-8859-1");
    response.end({ "/big": "x".repeat(1 << 20), "/binary": "\0\0", "/latin": Buffer.from([0xe9]) }[request.url]);
  });
  const { call } = await mcpClient(t, scratch(t, { settings: { rules: [rule("allow", "domain", "a.localhost")] } }));
  const get = (path) => call("fetch", { url: server.named("a") + path });
  assert.deepEqual(await get("/latin"), { text: "é", isError: false });
  assert.equal((await get("/big")).text, `${"x".repeat(256 << 10)}\n[cut off at the limit of 256 KiB]`);
  assert.match((await get("/binary")).text, /not text/);
  assert.match((await get("/away")).text, /redirects to.*refused this call/);
  assert.ok((await call("fetch", { url: `${server.named("b")}/refused` })).isError);
  assert.ok(!server.hits.includes("/refused"));
});

test("a skill's script runs through the gate, and only from its scripts folder", async (t) => {
  const box = scratch(t, { settings: AUTO });
  const folder = addSkill(box, "hello");
  box.write(`${folder}/scripts/own`, "#!/bin/sh\necho own\n", { mode: 0o755 });
  const { call } = await mcpClient(t, box);
  const greet = { skill: "hello", script: "greet.py", args: ["a b", "$(id)"] };
  assert.deepEqual(await call("run_skill_script", greet), { text: "hello ['a b', '$(id)']\n", isError: false });
  assert.equal((await call("run_skill_script", { skill: folder, script: "scripts/own" })).text, "own\n");
  assert.match((await call("run_skill_script", { skill: "hello", script: "../SKILL.md" })).text, /no script/);
  assert.match((await call("run_skill_script", { ...greet, skill: "other" })).text, /no skill/);
  box.writeSettings({});
  assert.match((await call("run_skill_script", greet)).text, /needs approval/);
});

test("skill policies hold", async (t) => {
  const server = await webServer(t);
  const box = scratch(t, { settings: AUTO });
  const offline = addSkill(box, "offline", "tool_policy:\n  denied: [fetch]\n");
  addSkill(box, "reader", "tool_policy:\n  allowed: [read_file]\n");
  const free = await mcpClient(t, box);
  const held = await mcpClient(t, box, { args: ["--skill", offline] });
  assert.equal((await free.call("fetch", { url: server.url })).text, "served");
  assert.equal((await held.call("bash", { command: "echo hi" })).text, "hi\n");
  for (const [{ call }, tool, args, why] of [
    [free, "fetch", { url: server.url, skill: "offline" }, /offline/],
    [free, "run_skill_script", { skill: "reader", script: "greet.py" }, /reader/],
    [held, "fetch", { url: server.url }, /offline/],
    [held, "fetch", { url: server.url, skill: "reader" }, /another skill/],
  ]) {
    const { text, isError } = await call(tool, args);
    assert.match(text, why);
    assert.ok(isError);
  }
  assert.equal(server.hits.length, 1);
});

test("without a terminal, commands get the login shell's PATH", async (t) => {
  const box = scratch(t, { settings: AUTO });
  box.write("~/tools/mine", "#!/bin/sh\necho found\n", { mode: 0o755 });
  box.write("~/.bash_profile", 'PATH="$HOME/tools:$PATH"\n');
  const { call } = await mcpClient(t, box, { env: { TERM: undefined } });
  assert.equal((await call("bash", { command: "mine" })).text, "found\n");
});
