// A home folder that has been lived in, so that every page has something to show. Needs a keyring.

import { ask, until } from "../../support/index.js";
import { put, rule } from "./window.js";

const SKILLS = {
  "release-notes": [
    "Drafts release notes from the commits since the last tag.",
    "tool_policy:\n  allowed: [read_file, search_files, bash]\n  denied: [fetch, write_file]\n",
  ],
  "db-migrate": ["Writes and checks a database migration.", "tool_policy:\n  denied: [fetch]\n"],
  pdf: ["Reads and fills in PDF forms.", ""],
};

export async function furnish({ box, app }) {
  const api = box.addProject("billing-api");
  box.writeSettings({
    first_run_done: true,
    presets: ["git"],
    allowed_outside_paths: ["~/notes"],
    wrappers: ["with-env --"],
    classifier: { model: "qwen3:4b-instruct" },
    rules: [
      rule("allow", "npm run *"),
      rule("allow", "cargo build *"),
      rule("allow", "pytest *", { project: api }),
      rule("allow", "git push origin *"),
      rule("ask", "git push *"),
      rule("deny", "npm publish *", { reason: "Releases go through CI" }),
      rule("allow", "mcp__github__get_*", { kind: "tool" }),
      rule("deny", "secrets/**", { kind: "read" }),
      rule("ask", "migrations/**", { kind: "write" }),
      rule("allow", "docs.rs", { kind: "domain" }),
      rule("allow", "*.mozilla.org", { kind: "domain" }),
    ],
  });
  const team = [rule("allow", "make test"), rule("allow", "make lint"), rule("deny", "make deploy *")];
  box.write(".sayso/rules.json", JSON.stringify({ version: 1, rules: team }));
  for (const [name, [description, policy]] of Object.entries(SKILLS)) {
    box.write(`~/.agents/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: ${description}\n${policy}---\n`);
  }
  const permissions = { allow: ["Bash(go test:*)", "WebFetch(domain:pkg.go.dev)"], deny: ["Bash(terraform destroy:*)"] };
  box.write("~/.claude/settings.json", JSON.stringify({ permissions }, null, 2));
  box.write("~/.codex/config.toml", "");
  box.write("~/.gemini/settings.json", "{}\n");
  for (const agent of ["claude", "codex"]) await box.sayso(["connect", agent, "--yes"]);
  for (const name of ["DATABASE_URL", "STRIPE_KEY"]) await box.sayso(["env", "set", name], { input: `sample-${name}` });

  const codex = { agent: "Codex", cwd: api };
  for (let times = 0; times < 4; times += 1) await put({ box, app }, "cargo test", (popup) => popup.allowOnce());
  await put({ box, app }, "docker compose up -d", (popup) => popup.allow(), codex);
  await put({ box, app }, "docker rmi webshop:old", (popup) => popup.skip("Keep my images"), codex);
  await put({ box, app }, "pytest tests/test_invoices.py -x", null, codex);
  await put({ box, app }, "npm install zod", (popup) => popup.allow());
  await ask(box, { tool: "fetch", url: "https://docs.rs/serde/latest/serde/" }).outcome;
  for (const line of ["rg TODO src", "npm publish --access public", "git status && git diff --stat", "npm run lint"]) {
    await put({ box, app }, line);
  }
  await until("the calls to be recorded", async () => (await box.sayso(["log"])).stdout.includes("npm run lint"));
}
