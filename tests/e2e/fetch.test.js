import assert from "node:assert/strict";
import { once } from "node:events";
import https from "node:https";
import { test } from "node:test";
import { onlyLinux, rule, webServer, withHosts } from "../support/acting.js";
import { needs, scratch, startApp } from "../support/index.js";

const allowing = (...hosts) => ({ settings: { rules: hosts.map((host) => rule("allow", "domain", host)) } });

function site(t) {
  return webServer(t, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://x");
    const location = pathname === "/loop" ? "/loop" : searchParams.get("to");
    if (location) return response.writeHead(302, { location }).end();
    if (pathname === "/stall") return response.write("start");
    if (pathname === "/sized") return response.end(Buffer.alloc(2 << 20, "x"));
    if (pathname === "/endless") {
      const more = () => response.write(Buffer.alloc(1 << 16, "x"), (error) => error || more());
      return more();
    }
    response.writeHead(pathname === "/gone" ? 404 : 200).end(`body of ${pathname}`);
  });
}

test("an approved domain is fetched, and no other is contacted", async (t) => {
  const server = await site(t);
  const box = scratch(t, allowing("a.localhost"));
  const allowed = await box.sayso(["fetch", `${server.named("a")}/page`], { env: { http_proxy: server.url } });
  assert.deepEqual(allowed, { status: 0, signal: null, stdout: "body of /page", stderr: "" });
  for (const url of [`${server.named("b")}/no`, `http://a.localhost@b.localhost:${server.port}/no`, "file:///etc/hosts"]) {
    const { status, stdout } = await box.sayso(["fetch", url]);
    assert.deepEqual([status, stdout], [126, ""], url);
  }
  assert.deepEqual(server.hits, ["/page"]);
  const gone = await box.sayso(["fetch", `${server.named("a")}/gone`]);
  assert.deepEqual([gone.status, gone.stderr], [1, "sayso: the server answered 404 Not Found\n"]);
});

test("each redirect to another host is judged anew", async (t) => {
  const server = await site(t);
  const box = scratch(t, allowing("a.localhost", "b.localhost"));
  const via = (to) => box.sayso(["fetch", `${server.named("a")}/?to=${to}`]);
  assert.equal((await via("/same")).stdout, "body of /same");
  assert.equal((await via(`${server.named("b")}/other`)).stdout, "body of /other");
  const refused = await via(`${server.named("c")}/refused`);
  assert.equal(refused.status, 126);
  assert.match(refused.stderr, /redirects to http:\/\/c\.localhost/);
  assert.ok(!server.hits.includes("/refused"));
  assert.match((await via("file:///etc/hosts")).stderr, /not an http or https URL/);
  assert.match((await via("/loop")).stderr, /limit of 10/);
});

test("a public name with a private address is refused", onlyLinux("it needs its own hosts file"), async (t) => {
  const server = await site(t);
  const box = scratch(t, allowing("shop.example.com", "shop.test"));
  const get = (name, path) => box.run(...withHosts(box, ["shop.example.com", "shop.test"], ["fetch", `http://${name}:${server.port}${path}`]));
  assert.equal((await get("shop.test", "/local")).stdout, "body of /local");
  for (const refused of [await get("shop.example.com", "/no"), await get("shop.test", `/?to=http://shop.example.com:${server.port}/no`)]) {
    assert.equal(refused.status, 126);
    assert.match(refused.stderr, /public name that leads to the private address 127\.0\.0\.1/);
  }
  assert.ok(!server.hits.includes("/no"));
});

test("https needs a certificate that the system trusts", onlyLinux("a Mac would ask its Keychain"), async (t) => {
  const box = scratch(t, allowing("a.localhost"));
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=a.localhost
    -addext subjectAltName=DNS:a.localhost -addext basicConstraints=CA:FALSE`;
  await box.run("openssl", request.split(/\s+/));
  const server = https.createServer({ key: box.read("key"), cert: box.read("cert") }, (_, response) => response.end("secure"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const get = (env) => box.sayso(["fetch", `https://a.localhost:${server.address().port}/`], { env });
  assert.equal((await get({ SSL_CERT_FILE: box.path("cert") })).stdout, "secure");
  assert.match((await get()).stderr, /certificate/);
});

test("size and time are capped", async (t) => {
  const url = (await site(t)).named("a");
  const box = scratch(t, allowing("a.localhost"));
  for (const [path, bytes] of [["sized", 0], ["endless", 1 << 20]]) {
    const { status, stdout, stderr } = await box.sayso(["fetch", "--max-size", "1", `${url}/${path}`]);
    assert.deepEqual([status, stdout.length], [1, bytes]);
    assert.match(stderr, /larger than the limit/);
  }
  assert.equal((await box.sayso(["fetch", "--max-size", "2", `${url}/sized`])).status, 0);
  assert.match((await box.sayso(["fetch", "--max-time", "1", `${url}/stall`])).stderr, /longer than the limit/);
});

test("the popup asks about each fetch, and about its redirect", needs.windows, async (t) => {
  const server = await site(t);
  const box = scratch(t);
  const app = await startApp(box);
  const url = `${server.named("a")}/?to=${server.named("b")}/next`;
  for (const answer of ["allow", "skip"]) {
    const run = box.start(["fetch", url]);
    const first = await app.popup();
    assert.ok((await first.text()).includes(url));
    await first.allow();
    const second = await app.popup();
    assert.match(await second.text(), /b\.localhost/);
    await second[answer]();
    const { status, stdout } = await run.done;
    assert.deepEqual([status, stdout], answer === "allow" ? [0, "body of /next"] : [126, ""]);
  }
  assert.equal(server.hits.filter((path) => path === "/next").length, 1);
});
