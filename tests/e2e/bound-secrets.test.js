import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import tls from "node:tls";
import zlib from "node:zlib";
import { act, hooked, mcpClient, rule, webServer } from "../support/acting.js";
import { needs, scratch, startKeyring, until, which } from "../support/index.js";
import { database, workday } from "../support/person.js";
import { authority, bindSecret, BOUND, tlsServer } from "../support/tls.js";

const [API, CDN] = ["api.shop.test", "cdn.shop.test"];
const ALLOWED = [rule("allow", "domain", "*.shop.test"), rule("allow", "domain", "localhost")];
const confined = (network = "ask", rules = ALLOWED) => ({ sandbox: { enabled: true, network }, rules });
const CURL = 'curl -sS -H "Authorization: Bearer $TOKEN"';
const basic = (password) => `Basic ${btoa(`me:${password}`)}`;
const sha = (bytes) => createHash("sha256").update(bytes).digest("hex");
const isKnown = ({ headers }) => [`Bearer ${BOUND}`, basic(BOUND)].includes(headers.authorization);
const greet = (request, response) => response.writeHead(isKnown(request) ? 200 : 401).end(isKnown(request) ? "welcome\n" : "who?\n");

/** A project whose TOKEN is bound to API, and a server for API, CDN and localhost. Sayso alone can find those names. */
async function shop(t, respond = greet, { box = scratch(t, { settings: confined() }), hosts = [API] } = {}) {
  await startKeyring(box);
  const issue = authority(box);
  const serve = async (identity, respond) => {
    const web = await tlsServer(identity, respond);
    t.after(web.stop);
    return web;
  };
  const web = await serve(issue([API, CDN, "localhost", "127.0.0.1"]), respond);
  await bindSecret(box, "TOKEN", BOUND, ...hosts);
  // The names lead to loopback, in a mount namespace of this `sayso` alone.
  const names = box.write(join(box.root, "hosts"), `127.0.0.1 localhost ${API} ${CDN}\n`);
  box.start = (args, options) =>
    box.spawn(which("bwrap"), ["--dev-bind", "/", "/", "--ro-bind", names, "/etc/hosts", "sayso", ...args], options);
  const run = async (script, options) => {
    const { status, stdout, stderr } = await act(box, script, options).done;
    assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
    return stdout;
  };
  return { box, web, api: web.at(API), issue, serve, run };
}

test("curl, Node's fetch, Python's requests and Go log in with a stand-in", needs.namespaces, async (t) => {
  const { box, api, run } = await shop(t);
  box.write("get.mjs", `const reply = await fetch("${api}", { headers: { authorization: "Bearer " + process.env.TOKEN } });\nprocess.stdout.write(await reply.text());`);
  box.write("get.py", `import os, requests\nprint(requests.get("${api}", auth=("me", os.environ["TOKEN"])).text, end="")`);
  box.write(
    "get.go",
    `package main\nimport ("io"; "net/http"; "os")\nfunc main() {\nrequest, _ := http.NewRequest("GET", "${api}", nil)
request.SetBasicAuth("me", os.Getenv("TOKEN"))\nreply, err := http.DefaultClient.Do(request)\nif err != nil { panic(err) }\nio.Copy(os.Stdout, reply.Body)\n}`,
  );
  execFileSync(which("go"), ["build", "get.go"], { cwd: box.project, env: { ...box.env, CGO_ENABLED: "0", GOCACHE: join(box.root, "../go") } });
  const lines = [`${CURL} ${api}`, `curl -sS -u "me:$TOKEN" ${api}`, `${CURL} --noproxy '*' ${api}`, `${CURL} --tls-max 1.2 --http1.0 ${api}`];
  lines.push("node get.mjs", "python3 get.py", "./get");
  assert.equal(await run(lines.join("\n")), "welcome\n".repeat(lines.length));
});

test("it works with an open network, on localhost, and through a hook, MCP and the person's own proxy", needs.namespaces, async (t) => {
  const { box, web, api, run } = await shop(t);
  await bindSecret(box, "TOKEN", BOUND, API, `localhost:${web.port}`);
  const local = `${CURL} ${web.at("localhost")}`;
  const script = [`${CURL} ${api}`, `${CURL} --noproxy '*' ${api}`, local, `${CURL} ${web.at("127.0.0.1")}`, `${CURL} ${web.at(CDN)}`];
  for (const network of ["on", "ask"]) {
    box.writeSettings(confined(network));
    assert.equal(await run(script.join("\n")), `${"welcome\n".repeat(4)}who?\n`, network);
  }

  box.write("local.sh", local);
  assert.equal((await box.run("bash", ["-c", (await hooked(box, "sh local.sh")).line])).stdout, "welcome\n");
  assert.match((await (await mcpClient(t, box)).call("bash", { command: "sh local.sh" })).text, /^welcome/);

  const tunnels = [];
  const proxy = http.createServer().on("connect", (request, client) => {
    tunnels.push(request.url);
    const server = net.connect(web.port, "127.0.0.1").on("error", () => {});
    client.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    client.pipe(server).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close());
  assert.equal(await run(`${CURL} ${api}`, { env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` } }), "welcome\n");
  assert.deepEqual(tunnels, [`${API}:${web.port}`]);
});

const WGET = "/usr/bin/wget";
test("wget, which reads only the system's certificates, logs in too", { skip: needs.namespaces.skip || (!fs.existsSync(WGET) && "wget is not installed") }, async (t) => {
  const { api, run } = await shop(t);
  assert.equal(await run(`${WGET} -nv -O- --header "Authorization: Bearer $TOKEN" ${api}`), "welcome\n");
});

test("a program that leaves TLS to the proxy, as axios does, reaches each host that proves who it is", needs.namespaces, async (t) => {
  const { box, web, api, issue, serve, run } = await shop(t, async (request, response) => {
    response.end(`${isKnown(request)} ${Buffer.concat(await request.toArray()).length}\n`);
  });
  const wrong = await serve(issue([API, CDN], { signer: false }), greet);
  box.write("data", randomBytes(300_000));
  const post = (url) => `${CURL} --noproxy '*' --data-binary @data -H Expect: --request-target ${url}/ "$HTTPS_PROXY"`;
  const get = (url) => `${CURL} --noproxy '*' --request-target ${url}/ "$HTTPS_PROXY"`;
  const script = [post(api), post(web.at(CDN)), get(wrong.at(API)), get(wrong.at(CDN))].join("\n");
  for (const network of ["on", "ask"]) {
    box.writeSettings(confined(network));
    assert.match(await run(script), /^true 300000\nfalse 300000\n(.*did not prove who it is.*\n){2}$/, network);
  }
  assert.deepEqual(wrong.heard, []);
  await box.sayso(["env", "delete", "TOKEN"]);
  assert.equal(await run(`TOKEN=none; ${post(api)}`), "false 300000\n");
  box.writeSettings(confined("ask", [rule("deny", "domain", API)]));
  assert.match(await run(`TOKEN=none; ${get(api)}`), /It blocked a connection/);
});

test("odd URLs and replies that curl takes pass too", needs.namespaces, async (t) => {
  const { api, issue, run } = await shop(t, (request, response) => response.end(decodeURIComponent(request.url)));
  for (const path of ['/q?f={"a":1}', "/<a>?<b>", "/p`x"]) assert.equal(await run(`${CURL} -g '${api}${path}'`), path);

  const replies = {
    "/many": `${"X-A: a\r\n".repeat(300)}Content-Length: 2\r\n\r\nok`,
    "/folded": "X-A: a\r\n b\r\nContent-Length: 2\r\n\r\nok",
    "/twice": "Content-Length: 2\r\nContent-Length: 2\r\n\r\nok",
    "/charset": "Content-Encoding: UTF-8\r\nContent-Length: 2\r\n\r\nok",
    "/endless": "\r\nok",
    "/empty": "Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    "/short": "Content-Length: 3\r\n\r\nok",
  };
  // It hangs up without TLS's close_notify.
  const abrupt = tls.createServer(issue([API]), (socket) => {
    socket.on("error", () => {}).once("data", (said) => socket.write(`HTTP/1.1 200 OK\r\n${replies[`${said}`.split(" ")[1]]}`, () => socket.destroy()));
  });
  await once(abrupt.listen(0, "127.0.0.1"), "listening");
  t.after(() => abrupt.close());
  const lines = Object.keys(replies).map((path) => `${CURL} https://${API}:${abrupt.address().port}${path} && echo . || echo !`);
  assert.equal(await run(lines.join("\n")), `${"ok.\n".repeat(5)}.\nok!\n`);
});

test("an archive that is marked as gzip stays packed, unless the value is in it", needs.namespaces, async (t) => {
  const filler = randomBytes(100_000).toString("base64");
  const archives = { "/clean": zlib.gzipSync(`${filler}ghp_`), "/leaky": zlib.gzipSync(`start ${BOUND}`, { level: 0 }) };
  const { box, api, run } = await shop(t, (request, response) => {
    const archive = archives[request.url];
    response.setHeader("content-encoding", "gzip");
    if (request.url === "/clean") return response.end(archive);
    for (const byte of archive) response.write(Buffer.of(byte));
    response.end();
  });
  assert.equal(await run(`${CURL} ${api}/clean | sha256sum`), `${sha(archives["/clean"])}  -\n`);
  const { status, stderr } = await act(box, `${CURL} ${api}/leaky > seen`).done;
  assert.notEqual(status, 0);
  assert.match(stderr, /It stopped a compressed reply.*the secret is in it/);
  assert.doesNotMatch(box.read("seen"), /start g/);
});

test("Basic credentials in a variable and ~/.curlrc get a stand-in that works, under whichever name", needs.namespaces, async (t) => {
  const { box, web, api, run } = await shop(t);
  await box.sayso(["env", "set", "AUTH"], { input: basic(BOUND) });
  assert.equal(await run(`curl -sS -H "Authorization: $AUTH" ${api}; printf %s "$AUTH" > seen; printf %s "$TOKEN" > stand-in`), "welcome\n");
  assert.equal(box.read("seen"), basic(box.read("stand-in")));

  const plain = "made-up-words-for-a-key";
  await bindSecret(box, "WORDS", plain, API);
  box.write("~/.curlrc", `header = "X-Shop: ${plain}"\n`);
  await run(`curl -sS ${api}; cp ~/.curlrc seen`);
  assert.deepEqual([web.heard.at(-1)["x-shop"], box.read("seen").includes(plain)], [plain, false]);

  await bindSecret(box, "SAME", BOUND, CDN);
  box.write("~/.curlrc", `header = "Authorization: Bearer ${BOUND}"\n`);
  const { stdout, stderr } = await act(box, `curl -sS ${api} ${web.at(CDN)}; cp ~/.curlrc seen`).done;
  assert.deepEqual([stdout, /is a stand-in/.test(stderr), box.read("seen").includes(BOUND)], ["welcome\nwelcome\n", false, false]);
});

test("git clones and pushes over HTTPS", needs.namespaces, async (t) => {
  const { box, web, run } = await shop(t, async (request, response) => {
    if (!isKnown(request)) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
    const { "content-type": CONTENT_TYPE = "", "content-encoding": HTTP_CONTENT_ENCODING = "" } = request.headers;
    const cgi = { PATH_INFO, QUERY_STRING, CONTENT_TYPE, HTTP_CONTENT_ENCODING, REQUEST_METHOD: request.method, REMOTE_USER: "me" };
    const git = spawn("git", ["http-backend"], { env: { ...box.env, ...cgi, GIT_PROJECT_ROOT: box.root, GIT_HTTP_EXPORT_ALL: "1" } });
    request.pipe(git.stdin);
    const all = Buffer.concat(await git.stdout.toArray());
    const end = all.indexOf("\r\n\r\n");
    response.writeHead(200, `${all.subarray(0, end)}`.split(/\r\n|: /)).end(all.subarray(end + 4));
  });
  await box.run("git", ["init", "-q", "--bare", "-b", "main", join(box.root, "lib.git")]);
  const remote = `https://me:$TOKEN@${API}:${web.port}/lib.git`;
  await run(`git clone -q ${remote} one; cd one; head -c 3000000 /dev/urandom > data; git add .; git commit -qm data; git push -q origin HEAD:main`);
  await run(`git clone -q ${remote} two; cmp one/data two/data; git -C one fetch -q`);
  // Sayso reads these lines, and would send a git that needs any other login out of the sandbox.
  await box.run("git", ["config", "--global", "credential.helper", "store"]);
  box.writeSettings(confined("ask", [...ALLOWED, rule("allow", "command", "git *")]));
  for (const line of ["git commit -qm more --allow-empty", "git push -q origin HEAD:main", "git pull -q origin main"]) {
    const { status, stderr } = await box.sayso(["run", "-c", `cd one && ${line}`]);
    assert.equal(status, 0, `${line}\n${stderr}`);
  }
  assert.doesNotMatch(box.read("one/.git/config"), new RegExp(BOUND));
});

test("the token in ~/.npmrc is bound in one step, and a private package installs", needs.namespaces, async (t) => {
  const token = "npm_9be2F6a87c41Made0Up1For2The3Registry";
  const { box, web, api, run } = await shop(t, (request, response) => {
    if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end("{}");
    if (request.url.endsWith(".tgz")) return response.end(fs.readFileSync(join(box.root, "lib.tgz")));
    const versions = { "1.0.0": { name: "@shop/lib", version: "1.0.0", dist: { tarball: `${api}/lib.tgz` } } };
    const listing = JSON.stringify({ name: "@shop/lib", "dist-tags": { latest: "1.0.0" }, versions });
    response.writeHead(200, { "content-type": "application/json", "content-encoding": "gzip" }).end(zlib.gzipSync(listing));
  });
  box.write(join(box.root, "package/package.json"), '{"name":"@shop/lib","version":"1.0.0"}');
  await box.run("tar", ["czf", "lib.tgz", "package"], { cwd: box.root });
  box.expose("npm");
  box.write("package.json", "{}");
  const npmrc = `@shop:registry=${api}/\n//${API}:${web.port}/:_authToken=${token}\naudit=false\nfetch-retries=0\ncafile=${box.env.SSL_CERT_FILE}\n`;
  box.write("~/.npmrc", npmrc);
  const before = await box.sayso(["run", "-c", "npm install @shop/lib"]);
  assert.match(before.stderr, /401.*sayso env import ~\/\.npmrc/s);

  assert.match((await box.sayso(["env", "import", box.path("~/.npmrc")])).stdout, /secret, bound to api\.shop\.test:\d+/);
  const after = await box.sayso(["run", "-c", "npm install @shop/lib"]);
  assert.equal(after.status, 0, after.stderr);
  assert.ok(box.exists("node_modules/@shop/lib/package.json"));
  await run("cp ~/.npmrc seen");
  assert.match(box.read("seen"), /_authToken=npm_\w{36}\n/);
  assert.deepEqual([box.read("seen").includes(token), box.read("~/.npmrc")], [false, npmrc]);
});

test("replies stream, uploads are whole, and each kind of reply arrives as it was sent", needs.namespaces, async (t) => {
  const data = randomBytes(20_000_000);
  let stream;
  const { box, web, api, run } = await shop(t, async (request, response) => {
    if (request.url === "/early") return response.writeHead(413).end("too large");
    if (request.url === "/stream") return (stream = response).write("data: first\n\n");
    if (request.url === "/cut") return response.write("half\n", () => response.destroy());
    if (request.url === "/data") return response.end(data);
    if (/^\/\d+$/.test(request.url)) return response.writeHead(request.url.slice(1), { "content-length": request.url === "/304" ? 9 : 0 }).end();
    response.end(`${isKnown(request) && sha(Buffer.concat(await request.toArray()))}\n`);
  });
  const streaming = act(box, `${CURL} -N ${api}/stream`);
  await streaming.expect(/first/);
  stream.end("data: last\n\n");
  assert.equal((await streaming.done).stdout, "data: first\n\ndata: last\n\n");

  box.write("data", data);
  const uploads = ["-T data", "-T - < data", "-X GET --data-binary @data", "-X DELETE --data-binary @data"];
  assert.equal(await run(uploads.map((flags) => `${CURL} ${api}/up ${flags}`).join("\n")), `${sha(data)}\n`.repeat(4));
  assert.equal(await run(`${CURL} ${api}/data | sha256sum; ${CURL} -T data ${api}/early`), `${sha(data)}  -\ntoo large`);
  const statuses = `-w '%{http_code}:%{num_connects} ' ${api}/204 ${api}/304 ${api}/200 ${api}/404`;
  assert.equal(await run(`${CURL} ${statuses}`), "204:1 304:0 200:0 404:0 ");
  assert.match(await run(`${CURL} -I ${api}/data ${api}/304`), /200 OK.*304.*content-length: 9/s);
  assert.notEqual((await act(box, `${CURL} ${api}/cut`).done).status, 0);

  web.server.on("upgrade", (request, socket) => {
    socket.write("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    socket.once("data", (said) => socket.end(`${said} ${isKnown(request)} ${request.headers.authorization === `Bearer ${BOUND}` && BOUND}`));
  });
  box.write(
    "socket.cjs",
    `const headers = { connection: "Upgrade", upgrade: "websocket", authorization: "Bearer " + process.env.TOKEN };
require("https").get("${api}", { headers }).on("upgrade", (_, socket) => { socket.write("hello"); socket.pipe(process.stdout); });`,
  );
  assert.equal(await run('test "$(node socket.cjs)" = "hello true $TOKEN" && echo same'), "same\n");
});

test("a script finds the value nowhere: not in its environment, its files, /proc or a reply", needs.namespaces, async (t) => {
  const { box, api, run } = await shop(t, (request, response) => {
    const all = `${JSON.stringify(request.headers)} ${BOUND} ${btoa(`x${BOUND}`)}`;
    response.statusMessage = BOUND;
    response.setHeader("x-seen", all);
    const packers = { "/gzip": zlib.gzipSync, "/br": zlib.brotliCompressSync };
    if (packers[request.url]) return response.setHeader("content-encoding", request.url.slice(1)).end(packers[request.url](all));
    if (request.url !== "/pieces") return response.end(all);
    for (const letter of all) response.write(letter);
    response.addTrailers({ "x-last": BOUND });
    response.end();
  });
  await box.sayso(["env", "set", "REMOTE"], { input: `https://me:${BOUND}@${API}/` });
  box.write("~/.bashrc", `export OLD_TOKEN=${BOUND}\n`);
  const replies = ["plain", "gzip", "pieces", "br"].flatMap((path) => [`${CURL} -i --compressed ${api}/${path}`, `curl -si --compressed -u "me:$TOKEN" ${api}/${path}`]);
  const search = `printf %s "$TOKEN" > stand-in; { env; ${replies.join("; ")}
cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline "$SSL_CERT_FILE" "$NODE_EXTRA_CA_CERTS" || true
find ~ /run /dev/.sayso /dev/shm -type f ! -name found -size -1000k -exec cat {} + || true; } > found 2>&1`;
  await run(search, { env: { AGENTS_OWN: `token ${BOUND}` } });
  const [found, standIn] = [box.read("found"), box.read("stand-in")];
  assert.match(standIn, /^ghp_[A-Za-z0-9]{36}$/);
  for (const hidden of [BOUND.slice(4, 16), BOUND.slice(-12), basic(BOUND).slice(20, 40), btoa(`x${BOUND}`).slice(12, 32), "PRIVATE KEY"]) {
    assert.ok(!found.includes(hidden), hidden);
  }
  for (const [shown, times] of [[`"authorization":"Bearer ${standIn}"`, 6], [`"authorization":"${basic(standIn)}"`, 6], ["502 Bad Gateway", 2]]) {
    assert.equal(found.split(shown).length - 1, times, shown);
  }
  assert.ok(found.includes(`AGENTS_OWN=token ${standIn}`) && found.includes(`REMOTE=https://me:${standIn}@`));
  assert.equal((await box.run("grep", ["-rlF", BOUND, box.root])).stdout, `${box.path("~/.bashrc")}\n`);
});

test("no other host gets the value: not by a redirect, a Host header, plain HTTP or another secret's binding", needs.namespaces, async (t) => {
  const { box, web, api, run } = await shop(t, (request, response) =>
    request.url === "/away" ? response.writeHead(307, { location: web.at(CDN) }).end() : greet(request, response),
  );
  const plain = [];
  const { port } = await webServer(t, (request, response) => response.end(`${plain.push(request.headers.authorization)}\n`));
  const issuer = (host) => `curl -sSv ${web.at(host)} 2>&1 | grep -c 'issuer.*Sayso' || true`;
  assert.equal(await run(`${issuer(API)}; ${issuer(CDN)}; ${CURL} ${web.at(CDN)}; ${CURL} --location-trusted ${api}/away`), "1\n0\nwho?\nwho?\n");
  await bindSecret(box, "OTHER", "other-7c41d09be2f6a8", CDN);
  const { stdout, stderr } = await act(
    box,
    `${CURL} ${web.at(CDN)}; ${CURL} http://${API}:${port}; ${CURL} -H 'Host: ${CDN}' ${api}; ${CURL} --request-target ${web.at(CDN)}/ ${api}
curl -sS -A "$TOKEN" -d "$TOKEN" "${api}/?key=$TOKEN"`,
  ).done;
  assert.match(stdout, /^who\?\n1\n(.*named another host\.\n){2}who\?\n$/);
  assert.match(stderr, /TOKEN is a stand-in here/);
  assert.deepEqual(web.heard.filter((request) => JSON.stringify(request).includes(BOUND)).map(({ url }) => url), ["/away"]);
  assert.match(plain[0], /^Bearer ghp_/);
  assert.notEqual(plain[0], `Bearer ${BOUND}`);

  const greeter = await database(t);
  assert.equal(await run(`exec 3<>/dev/tcp/${API}/${greeter}; cat <&3`), "ready");
});

test("a server with a wrong certificate gets nothing, and a program that refuses Sayso's is told why", needs.namespaces, async (t) => {
  const { box, api, issue, serve, run } = await shop(t);
  const selfSigned = issue([API], { signer: false });
  for (const identity of [issue([CDN]), issue([API], { days: -1 }), selfSigned]) {
    const wrong = await serve(identity, greet);
    const { stderr } = await act(box, `${CURL} --insecure ${wrong.at(API)}`).done;
    assert.match(stderr, /It sent nothing to api\.shop\.test:\d+, which did not prove who it is/);
    assert.deepEqual(wrong.heard, []);
  }
  const env = { SSL_CERT_FILE: box.write(join(box.root, "own.crt"), selfSigned.cert) };
  assert.equal(await run(`${CURL} ${(await serve(selfSigned, greet)).at(API)}`, { env }), "welcome\n");

  for (const flags of [`--cacert ${box.env.SSL_CERT_FILE}`, `--pinnedpubkey sha256//${btoa("x".repeat(32))}`]) {
    assert.match((await act(box, `${CURL} ${flags} ${api}`).done).stderr, /did not accept the certificate.*could not use TOKEN.*pins/);
  }
});

test("a bound host still asks, and the prompt and the activity name the secret", needs.namespaces, async (t) => {
  const day = await workday(t);
  const { box, web, api, run } = await shop(t, greet, { box: day });
  day.answer = "n";
  assert.notEqual((await act(box, `${CURL} ${api}`).done).status, 0);
  assert.deepEqual(web.heard, []);
  day.answer = "y";
  assert.equal(await run(`${CURL} ${api} ${api}`), "welcome\nwelcome\n");
  assert.match(day.prompts.at(-1), /Connects to api\.shop\.test and can use TOKEN there/);
  const uses = async () => (await box.sayso(["log"])).stdout.match(/use_secret TOKEN https:\/\/api\.shop\.test:\d+/g);
  assert.equal((await until("the use in the activity", uses)).length, 1);

  box.writeSettings(confined("ask", [...ALLOWED, rule("deny", "tool", "use_secret")]));
  assert.match(await run(`${CURL} ${api}`), /It blocked the use of TOKEN at .*rule 3/);
  assert.equal(web.heard.length, 2);
});

test("outside the sandbox a command gets the real value only from the person, or is told why it has none", needs.namespaces, async (t) => {
  const day = await workday(t, { mode: "auto", unattended: "allow", sandbox: { enabled: false } });
  await startKeyring(day);
  await bindSecret(day, "GH_TOKEN", BOUND, API);
  const shows = '#!/bin/sh\nprintf %s "${GH_TOKEN-none}$1" > seen\n';
  for (const name of ["show", "gh", "docker"]) day.write(join(day.root, "bin", name), shows, { mode: 0o755 });
  const seen = async (...args) => {
    const asked = day.prompts.length;
    const { stderr } = await day.sayso(["run", ...args], { env: { GH_TOKEN: "the-agents-own" } });
    const questions = day.prompts.slice(asked).filter((prompt) => /Gives the real value of GH_TOKEN/.test(prompt));
    return [day.read("seen"), questions.length, /ran outside the sandbox, so without GH_TOKEN/.test(stderr)];
  };
  const named = 'GH_TOKEN="$GH_TOKEN" show';
  assert.deepEqual(await seen("--", "show"), ["none", 0, true]);
  assert.deepEqual(await seen("--unattended", "-c", named), ["", 0, true]);
  assert.deepEqual(await seen("-c", named), [BOUND, 1, false]);
  day.answer = "n";
  assert.deepEqual(await seen("-c", `${named} again`), ["again", 1, true]);

  day.answer = "y";
  day.writeSettings({ mode: "auto", sandbox: { enabled: true } });
  assert.deepEqual(await seen("--outside", "--", "show"), ["none", 0, true]);
  assert.deepEqual(await seen("-c", "docker ps"), ["noneps", 0, true]);
  assert.deepEqual(await seen("-c", 'GH_TOKEN="$GH_TOKEN" docker ps'), [`${BOUND}ps`, 1, false]);
  day.write("inside.sh", 'printf %s "$GH_TOKEN" | tee inside');
  assert.deepEqual(await seen("-c", "sh inside.sh; gh status"), [`${BOUND}status`, 1, false]);
  assert.notEqual(day.read("inside"), BOUND);
  assert.deepEqual(await seen("-c", 'gh "$(sh inside.sh)"'), [BOUND + day.read("inside"), 0, false]);
});

test("a binding lasts until the person ends it, and well-known names are offered one", needs.keyring, async (t) => {
  const box = scratch(t, { settings: confined() });
  await startKeyring(box);
  const env = (args, input) => box.sayso(["env", ...args.split(" ")], { input });
  const hosts = async () => JSON.parse((await env("list --json")).stdout).map(({ hosts }) => hosts?.join());
  assert.match((await env("set OPENAI_API_KEY", BOUND)).stderr, /`sayso env bind OPENAI_API_KEY` binds it to api\.openai\.com/);
  await env("bind OPENAI_API_KEY");
  await env("set OPENAI_API_KEY", `${BOUND}2`);
  await env("import -", `OPENAI_API_KEY=${BOUND}3`);
  for (const [args, input, problem] of [
    ["set OPENAI_API_KEY --plain", BOUND, /both plain and bound/],
    ["import - --plain", `OPENAI_API_KEY=${BOUND}`, /both plain and bound/],
    ["set OPENAI_API_KEY", "short", /too short or common/],
    ["set KEY --host a.test", `${BOUND}\nmore`, /cannot go in a header/],
    ["set KEY --host http://a.test", BOUND, /only sent over HTTPS/],
    ["set KEY --host *", BOUND, /anyone's host/],
    ["set KEY --host=", BOUND, /no host is named/],
    ["bind KEY a.test", "", /no variable `KEY`/],
  ]) {
    assert.match((await env(args, input)).stderr, problem);
  }
  assert.deepEqual([await hosts(), (await env("reveal OPENAI_API_KEY")).stdout], [["api.openai.com"], `${BOUND}3\n`]);

  await env("unbind OPENAI_API_KEY");
  await act(box, 'printf %s "$OPENAI_API_KEY" > seen').done;
  assert.equal(box.read("seen"), `${BOUND}3`);
  assert.match((await env("import -", `OPENAI_API_KEY=${BOUND}`)).stdout, /can be bound to api\.openai\.com/);
  assert.deepEqual(await hosts(), [undefined]);
  await env("import - --bind", `OPENAI_API_KEY=${BOUND}\nPORT=1`);
  assert.deepEqual(await hosts(), ["api.openai.com", undefined]);
});
