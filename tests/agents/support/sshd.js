// A machine behind a real sshd. It has network and mount namespaces of its own, and its user exists only in them.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";

import { cable, RELAY } from "../../e2e/remote/link.js";
import { BIN, ROOT, which } from "../../support/index.js";

const [USER, ID, PORT] = ["far", 61234, 2222];

export const needsSshd = {
  skip: (process.platform !== "linux" || process.getuid() !== 0) && "only root on Linux can run sshd for another user",
};

/** The highest folder above `path` that other users cannot enter. */
function closedAbove(path) {
  const above = dirname(path);
  if (above === path) return undefined;
  return closedAbove(above) ?? (fs.statSync(above).mode & 1 ? undefined : above);
}

/** Shell lines that let every user reach `folders`, at the same paths. */
function opening(folders) {
  const hidden = [...new Set(folders)].filter(closedAbove);
  return [
    ...hidden.map((folder, at) => `mkdir /run/${at}; mount --bind '${folder}' /run/${at}`),
    ...new Set(hidden.map((folder) => `mount -t tmpfs none '${closedAbove(folder)}'`)),
    ...hidden.map((folder, at) => `mkdir -p '${folder}'; mount --bind /run/${at} '${folder}'`),
  ];
}

/** Gives the box `far` to another user, and makes it the host `name` for the `ssh` of the box `desk`. */
export async function startSshd(desk, far, name) {
  const [there, here] = [(file) => join(far.root, file), (file) => join(desk.root, file)];
  for (const key of [there("host-key"), here("key")]) execFileSync(which("ssh-keygen"), ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  fs.writeFileSync(there("authorized"), "");
  fs.writeFileSync(there("passwd"), `${fs.readFileSync("/etc/passwd", "utf8")}${USER}:*:${ID}:${ID}::${far.home}:/bin/sh\n`);
  fs.writeFileSync(
    there("sshd_config"),
    `ListenAddress 127.0.0.1:${PORT}
HostKey ${there("host-key")}
AuthorizedKeysFile ${there("authorized")}
PidFile none
StrictModes no
PasswordAuthentication yes
AllowUsers ${USER}
SetEnv PATH=${far.env.PATH}
`,
  );
  fs.chmodSync(far.root, 0o755);
  execFileSync(which("chown"), ["-hR", `${ID}:${ID}`, far.home, there("bin"), there("run")]);
  const script = [
    "umask 022; ip link set lo up; mount -t tmpfs -o mode=755 none /run; mkdir /run/sshd",
    `mount --bind '${there("passwd")}' /etc/passwd`,
    ...opening([ROOT, BIN, dirname(process.execPath), far.root]),
    `exec ${which("sshd")} -D -e -f '${there("sshd_config")}'`,
  ];
  const sshd = far.spawn(which("unshare"), ["--net", "--mount", "sh", "-ec", script.join("\n")]);
  await sshd.expect(/Server listening/, "stderr");

  const enter = [which("nsenter"), "--target", `${sshd.pid}`];
  fs.writeFileSync(
    here("ssh_config"),
    `Host ${name}
  User ${USER}
  ProxyCommand ${enter.join(" ")} --net ${process.execPath} ${RELAY} ${desk.root} ${PORT}
  IdentityFile ${here("key")}
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile ${here("known_hosts")}
  GlobalKnownHostsFile /dev/null
`,
  );
  // ssh takes its configuration from the account's home, whatever HOME says.
  fs.writeFileSync(here("bin/ssh"), `#!/bin/sh\nexec ${which("ssh")} -F '${here("ssh_config")}' "$@"\n`, { mode: 0o755 });
  const becomeUser = [which("setpriv"), `--reuid=${ID}`, `--regid=${ID}`, "--clear-groups"];
  return {
    ...cable(desk.root),
    uid: ID,
    /** Goes before a command that is to run as the far user, in the project. */
    asUser: [...enter, "--mount", ...becomeUser, which("env"), "-C", far.project, `TMPDIR=${there("run")}`],
    trustHostKey: () => fs.writeFileSync(here("known_hosts"), `${name} ${fs.readFileSync(there("host-key.pub"))}`),
    installKey: () => fs.writeFileSync(there("authorized"), fs.readFileSync(here("key.pub"))),
  };
}
