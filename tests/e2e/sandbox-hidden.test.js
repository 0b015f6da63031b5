// What the sandbox hides does not silently change a command's result.
import assert from "node:assert/strict";
import { test } from "node:test";
import { needs } from "../support/index.js";
import { TOKEN, workday } from "../support/person.js";

const confined = (name, work) => test(name, needs.warden, async (t) => work(await workday(t)));

confined("a tool finds its settings through a link in ~/.config, and above the project", async (day) => {
  day.write("~/mine/tool.toml", "linked\n");
  day.write("~/mine/ruff.toml", "above\n");
  day.write("../mise.toml", `GITHUB_TOKEN = "${TOKEN}"\n`);
  await day.person("ln -s ~/mine/ruff.toml ..; mkdir -p ~/.config/tool; ln -s ~/mine/tool.toml ~/.config/tool/");
  day.write("tool.sh", "cat ~/.config/tool/tool.toml ../ruff.toml ../mise.toml\n");
  assert.equal(await day.agent("sh tool.sh"), 'linked\nabove\nGITHUB_TOKEN = ""');
});

confined("a glob over the project's hidden neighbours gets a note", async (day) => {
  day.write("../blog/package.json", "{}\n");
  assert.match(await day.agent('for d in ../*/; do git -C "$d" log --oneline -1 2>/dev/null; done | wc -l'), /blocked a read of ~\/code,/);
  assert.equal(await day.agent("cat ../*/package.json"), "{}");
});

confined("AWS's settings are shown without their keys, and a failure names the login that a library looks for", async (day) => {
  day.write("~/.aws/config", `[default]\nregion = eu-west-1\naws_secret_access_key = ${TOKEN}\n`);
  day.write("~/.pgpass", "localhost:5432:*:app:made-up-7c41\n");
  await day.commit({ "lib/libpq.so.5": "", "aws.sh": "cat ~/.aws/config\n", "db.sh": "cat lib/libpq.so.5; test -f ~/.pgpass\n" });
  assert.equal(await day.agent("sh aws.sh"), "[default]\nregion = eu-west-1\naws_secret_access_key =");
  assert.match((await day.sayso(["run", "-c", "sh db.sh"])).stderr, /~\/\.pgpass/);
});

confined("a toolchain that the line itself brings in is asked about, and then used", async (day) => {
  for (const name of ["one", "two"]) {
    day.write(`~/venvs/${name}/lib/version`, `${name}\n`);
    day.write(`~/venvs/${name}/bin/node`, `#!/bin/sh\ncat ~/venvs/${name}/lib/version\n`, { mode: 0o755 });
  }
  day.write("~/venvs/one/bin/activate", "PATH=~/venvs/one/bin:$PATH\n");
  assert.equal(await day.agent(". ~/venvs/one/bin/activate && node a.js"), "one");
  assert.equal(await day.agent('export PATH="$HOME/venvs/two/bin:$PATH" && node --version'), "two");
  assert.match(day.prompts.at(-1), /venvs\/two/);
});
