// Stands for the network between two machines, as a process that a test can stop or kill.
// `relay.js FOLDER PORT` carries its streams to that loopback port. `relay.js FOLDER PROGRAM ARGS...` carries them to
// a program that has only the environment in FOLDER/env.json. It fails while FOLDER/unplugged exists.

import { spawn } from "node:child_process";
import fs from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";

const [folder, target, ...args] = process.argv.slice(2);
const file = (name) => join(folder, name);

if (fs.existsSync(file("unplugged"))) {
  console.error("Network is unreachable");
  process.exit(255);
}
fs.writeFileSync(file("relay.pid"), `${process.pid}`);

function start() {
  const env = JSON.parse(fs.readFileSync(file("env.json"), "utf8"));
  const { stdin, stdout } = spawn(target, args, { env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  return [stdin, stdout];
}

const socket = args.length === 0 && connect(Number(target), "127.0.0.1");
const [there, back] = socket ? [socket, socket] : start();
process.stdin.on("data", (bytes) => fs.appendFileSync(file("sent"), bytes)).pipe(there);
back.on("close", () => process.stdout.end(() => process.exit())).pipe(process.stdout, { end: false });
