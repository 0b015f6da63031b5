// Localhost works both ways, and what a command leaves in the background lives on.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { test } from "node:test";
import { rule, webServer, withHosts } from "../support/acting.js";
import { needs, until } from "../support/index.js";
import { database, freePort, workday } from "../support/person.js";

const task = (name, work, settings) => test(name, needs.warden, async (t) => work(await workday(t, settings), t));
const greeted = (host, port) => `import socket\nprint(socket.create_connection(("${host}", ${port}), 9).recv(5).decode())\n`;
const answers = (port) => fetch(`http://127.0.0.1:${port}/README.md`).then((reply) => reply.text(), () => false);

task("the person's database asks once for the session, whichever program connects", async (day, t) => {
  const port = await database(t);
  day.write("db.py", greeted("localhost", port));
  day.write("db.js", `require("net").connect(${port}, "127.0.0.1").pipe(process.stdout)`);
  for (const line of ["python3 db.py", "node db.js"]) assert.equal(await day.agent(line), "ready");
  assert.equal(day.prompts.length, 1);
  assert.match(day.prompts[0], new RegExp(`localhost:${port}`));
});

task("a rule opens one port, a Skip names the port, and a closed port asks nothing", async (day, t) => {
  day.answer = "n";
  const [open, other, closed] = [await database(t), await database(t), await freePort()];
  day.writeSettings({ ...day.readSettings(), rules: [rule("allow", "domain", `localhost:${open}`)] });
  const tries = (port) => day.write("db.py", greeted("127.0.0.1", port)) && day.tries("python3 db.py");
  assert.equal((await tries(open)).stdout, "ready\n");
  assert.match((await tries(closed)).stderr, /Connection refused\n$/);
  assert.deepEqual(day.prompts, []);
  assert.match((await tries(other)).stderr, new RegExp(`blocked a connection to localhost:${other}.*sayso rules add allow localhost:${other} --kind domain`));
});

task("a database's Unix socket counts as its port", async (day, t) => {
  const folder = fs.mkdtempSync("/tmp/sayso-test-");
  t.after(() => fs.rmSync(folder, { recursive: true }));
  await database(t, { path: `${folder}/.s.PGSQL.5432` });
  day.write("db.py", `import socket\ns = socket.socket(socket.AF_UNIX)\ns.connect("${folder}/.s.PGSQL.5432")\nprint(s.recv(5).decode())\n`);
  assert.deepEqual([await day.agent("python3 db.py"), day.prompts], ["ready", []]);
}, { rules: [rule("allow", "domain", "localhost:5432")] });

task("a program that uses no proxy is asked about by the name that it looked up", async (day) => {
  day.answer = "n";
  day.write("db.py", greeted("db.shop.test", 5432));
  assert.match((await day.tries("python3 db.py")).stderr, /blocked a connection to db.shop.test:5432/);
  assert.match(day.prompts[0], /db.shop.test:5432/);
});

task("200 connections at once all succeed, directly and through the proxy", async (day, t) => {
  const [port, web] = [await database(t), await webServer(t)];
  day.write("many.py", `import concurrent.futures, socket, threading, urllib.request, os
proxy = urllib.request.build_opener(urllib.request.ProxyHandler({"http": os.environ["HTTP_PROXY"]}))
os.environ["no_proxy"] = os.environ["NO_PROXY"] = ""
together = threading.Barrier(200)
def both(_):
    together.wait()
    return socket.create_connection(("127.0.0.1", ${port}), 60).recv(5) + proxy.open("${web.named("a")}", timeout=60).read()
print(list(concurrent.futures.ThreadPoolExecutor(200).map(both, range(200))).count(b"readyserved"))\n`);
  assert.equal(await day.agent("python3 many.py"), "200");
  assert.equal(day.prompts.length, 2);
});

task("a dev server is reached by the browser and by the next command, and frees its port", async (day) => {
  const port = await freePort();
  for (const address of ["127.0.0.1", "::"]) {
    const server = day.start(["run", "-c", `python3 -m http.server -b ${address} ${port}`]);
    assert.equal(await until("the server", () => answers(port)), "shop\n");
    assert.equal(await day.agent(`curl -sS http://localhost:${port}/README.md`), "shop");
    server.kill();
    await server.done;
  }
  await until("a free port", async () => !(await answers(port)));
  assert.deepEqual(day.prompts, []);
});

task("a server cannot take a port that the person is using", async (day, t) => {
  const port = 20000 + (process.pid % 10000);
  await database(t, { port, host: "127.0.0.1" });
  assert.match((await day.tries(`python3 -m http.server ${port}`)).stderr, /Address already in use/);
});

task("a background server lives on, confined and listed, until a command or the person stops it", async (day) => {
  const port = await freePort();
  day.write("serve.sh", `sleep 0.3; echo x > ~/escaped; exec timeout 60 python3 -m http.server -b 127.0.0.1 ${port}\n`);
  for (const stop of [() => day.agent("kill $(cat server.pid)"), () => day.agent("pkill -f 'http[.]server'"), () => day.person("sayso sandbox stop --all")]) {
    await day.agent("nohup sh serve.sh > server.log 2>&1 & echo $! > server.pid");
    await until("the server", () => answers(port));
    assert.match(await day.person("sayso sandbox list"), /^\d+ +webshop +nohup sh serve.sh/);
    await stop();
    await until("its end", async () => !(await answers(port)) && /^Nothing/.test(await day.person("sayso sandbox list")));
  }
  assert.deepEqual([day.exists("~/escaped"), day.prompts], [false, []]);
});

task("what is in the background can still ask, and cannot look into a later command", async (day, t) => {
  day.write("db.py", `import time\ntime.sleep(0.5)\n${greeted("localhost", await database(t))}time.sleep(60)\n`);
  await day.agent("python3 -u db.py > db.log 2>&1 & echo $! > db.pid");
  await until("the answer", () => day.read("db.log") === "ready\n");
  day.write("look.sh", 'cat "/proc/$(cat db.pid)/environ" /proc/1/environ; ls /proc/1/root/; kill "$(cat db.pid)"\n');
  assert.equal((await day.tries("sh look.sh")).stdout, "");
});

task("the person's own proxy is followed, with its login and its exceptions", async (day, t) => {
  const seen = [];
  const proxy = http.createServer((request, reply) => reply.end(`${seen.push([request.url, request.headers["proxy-authorization"]])}`));
  proxy.on("connect", (request, client) => {
    seen.push([request.url, request.headers["proxy-authorization"]]);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(net.connect(web.port, "127.0.0.1")).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const [web, address] = [await webServer(t), `http://me:pw@127.0.0.1:${proxy.address().port}`];
  day.write("get.sh", `curl -sS http://a.test/x?y; curl -sS --proxytunnel http://a.test:81/; curl -sS http://near.test:${web.port}/\n`);
  const env = { HTTPS_PROXY: address, http_proxy: address, NO_PROXY: "near.test" };
  assert.equal((await day.run(...withHosts(day, ["near.test"], ["run", "-c", "sh get.sh"]), { env })).stdout, "1servedserved");
  assert.deepEqual(seen, [["http://a.test/x?y", "Basic bWU6cHc="], ["a.test:81", "Basic bWU6cHc="]]);
}, { rules: [rule("allow", "domain", "*.test")] });
