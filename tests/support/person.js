import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { scratch } from "./scratch.js";

export const EVERYDAY = { presets: ["build", "edit", "git"], sandbox: { enabled: true } };
export const TOKEN = "made-up-7c41d09be2f6a8";

/**
 * A committed project with the sandbox and the presets on, and a person at `sayso serve` who gives `day.answer`
 * to every question. `day.prompts` has what they were shown.
 */
export async function workday(t, settings = {}, under) {
  const day = scratch(t, { settings: { ...EVERYDAY, ...settings }, under });
  const succeeded = async (line, done) => {
    const { status, stdout, stderr } = await done;
    assert.equal(status, 0, `${line}\n${stdout}${stderr}`);
    return (stdout + stderr).trim();
  };
  /** The person's own shell, and the agent's. Each gives the output, and must succeed. */
  day.person = (line) => succeeded(line, day.run("bash", ["-c", line]));
  day.agent = (line, options) => succeeded(line, day.tries(line, options));
  day.tries = (line, options) => day.sayso(["run", "-c", line], options);
  day.commit = async (files) => {
    for (const [name, text] of Object.entries(files)) day.write(name, text);
    await day.person("git add -A && git commit -qm work");
  };
  day.branch = async (name, files) => {
    await day.person(`git switch -qc ${name}`);
    await day.commit(files);
    await day.person("git switch -q main");
  };
  await day.commit({ "README.md": "shop\n", ".gitignore": ".env\n*.log\n*.pid\nnode_modules\n" });

  Object.assign(day, { answer: "y", prompts: [] });
  const terminal = day.terminal(["serve"]);
  await terminal.expect(/Sayso is listening/);
  terminal.process.stdout.on("data", async () => {
    const asked = stripVTControlCharacters(terminal.stdout).split("[y/n]").slice(0, -1);
    for (const prompt of asked.slice(day.prompts.length)) {
      day.prompts.push(prompt);
      // The terminal takes no answer that was typed ahead.
      await sleep(700);
      if (terminal.running) terminal.write(`${day.answer}\n`);
    }
  });
  return day;
}

/** A server that is not HTTP, at a port or a path. It greets each client and hangs up. */
export async function database(t, where = { port: 0, host: "127.0.0.1" }) {
  const server = net.createServer((client) => client.on("error", () => {}).end("ready"));
  await once(server.listen({ backlog: 1000, ...where }), "listening");
  t.after(() => server.close());
  return server.address().port;
}

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
