// A link through real jump hosts, whose connections the person's configuration shares.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, until, which } from "../support/index.js";
import { reaches } from "./remote/link.js";

const SSHD = { skip: (process.platform !== "linux" || process.getuid() !== 0) && "only root on Linux can give sshd a network of its own" };

/**
 * One sshd, in a network of its own, plays every host. Its only commands are `cat` and Sayso's far end, in the box `far`.
 * Gives the `ssh` that reaches it, and the folder of the shared connections.
 */
async function startHosts(desk, far, { route, persist }) {
  const file = (name) => join(desk.root, name);
  for (const key of ["host-key", "key"]) execFileSync(which("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", file(key)]);
  const variables = Object.entries(far.env).map(([name, value]) => `${name}='${value}'`);
  desk.write(file("login"), `[ "$SSH_ORIGINAL_COMMAND" = cat ] && exec cat\nexec env -i ${variables.join(" ")} sayso remote host\n`);
  desk.write(file("passwd"), fs.readFileSync("/etc/passwd", "utf8").replace(/^root:.*/, `root:*:0:0::${far.home}:/bin/sh`));
  const server = [`HostKey ${file("host-key")}`, `AuthorizedKeysFile ${file("key.pub")}`, `ForceCommand sh ${file("login")}`];
  desk.write(file("sshd_config"), [...server, "ListenAddress 0.0.0.0", "PidFile none", "StrictModes no", ""].join("\n"));
  const script = `ip link set lo up; mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd; mount --bind '${file("passwd")}' /etc/passwd
    exec ${which("sshd")} -D -e -f '${file("sshd_config")}'`;
  // Its sessions end with its process namespace, and the shared connections with them.
  const sshd = desk.spawn(which("unshare"), ["--net", "--mount", "--pid", "--kill-child", "sh", "-ec", script]);
  await sshd.expect(/Server listening/, "stderr");

  fs.mkdirSync(file("shared"));
  desk.write(
    file("ssh_config"),
    `Host build
  HostName 127.0.0.3
  ${route}
Host inner
  HostName 127.0.0.2
  ProxyJump outer
Host *
  HostName 127.0.0.1
  ControlMaster auto
  ControlPath ${file("shared")}/%n
  ControlPersist ${persist}
  IdentityFile ${file("key")}
  IdentitiesOnly yes
  IdentityAgent none
  StrictHostKeyChecking accept-new
  UserKnownHostsFile ${file("known_hosts")}
  GlobalKnownHostsFile /dev/null
`,
  );
  const wrapper = `#!/bin/sh\nexec ${which("nsenter")} --target ${sshd.pid} --net ${which("ssh")} -F '${file("ssh_config")}' "$@"\n`;
  return { ssh: desk.write(file("bin/ssh"), wrapper, { mode: 0o755 }), shared: file("shared") };
}

const CASES = [
  { route: "ProxyJump outer", persist: "no" },
  { route: "ProxyJump inner", persist: "2" },
  { route: "ProxyCommand ssh -W %h:%p inner", persist: "no" },
];

for (const hosts of CASES) {
  test(`the person's other session outlives a link: ${hosts.route}, ControlPersist ${hosts.persist}`, SSHD, async (t) => {
    const [desk, far] = [scratch(t), scratch(t)];
    const { ssh, shared } = await startHosts(desk, far, hosts);
    await desk.terminal(["serve"]).expect(/Sayso is listening/);
    const added = await desk.sayso(["remote", "add", "build"]);
    assert.equal(added.status, 0, added.stderr);
    await reaches(desk, "build", "linked");
    assert.deepEqual(fs.readdirSync(shared), []);

    const other = desk.spawn(ssh, [hosts.route.includes("inner") ? "inner" : "outer", "cat"], { input: null });
    other.write("before\n");
    await other.expect(/before/);
    await desk.sayso(["remote", "remove", "build"]);
    await until("the far gate to go", async () => JSON.parse((await far.sayso(["status", "--json"])).stdout).running === null);
    other.write("after\n");
    await other.expect(/after/);
  });
}

for (const route of ["ProxyJump nobody@outer", "ProxyCommand ssh -q -l nobody -W %h:%p outer"]) {
  test(`a jump host's failed login gets its remedy: ${route}`, SSHD, async (t) => {
    const [desk, far] = [scratch(t), scratch(t)];
    await startHosts(desk, far, { route, persist: "2" });
    assert.match((await desk.sayso(["remote", "add", "build"])).stderr, /wants a password/);
  });
}
