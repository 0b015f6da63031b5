import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { act, AUTO, mcpClient, onlyLinux, rule, USERS, webServer, withHosts } from "../support/acting.js";
import { needs, scratch, startApp, startKeyring, until } from "../support/index.js";

const confined = (network, rules = []) => ({ sandbox: { enabled: true, network }, rules });
const python = (code) => `python3 - <<'E'\nimport socket, http.server, threading, urllib.request\n${code}\nE`;
const connect = (path) => python(`socket.socket(socket.AF_UNIX).connect(${JSON.stringify(path)})`);
// The test's servers are on loopback, which a command would otherwise take for its own.
const curl = (url, flags = "") => `curl -fsS --noproxy '' ${flags} ${url}`;
const SHARED_LOOPBACK = onlyLinux("a Mac has one loopback for all");

async function listen(t, path) {
  const server = net.createServer((socket) => socket.destroy());
  await once(server.listen({ path, writableAll: true }), "listening");
  t.after(() => server.close());
  return path;
}

async function worksOnlyOutside(box, script, networks) {
  box.writeSettings(AUTO);
  const outside = await act(box, script).done;
  assert.equal(outside.status, 0, outside.stderr);
  for (const network of networks) {
    box.writeSettings(confined(network));
    assert.equal((await act(box, script).done).status, 1, `with the network ${network}: ${script}`);
  }
}

for (const [user, make] of USERS) {
  describe(`for ${user}`, () => {
    test("only an open network can be reached directly", SHARED_LOOPBACK, async (t) => {
      const box = make(t);
      const direct = python(`socket.create_connection(("127.0.0.1", ${(await webServer(t)).port}))`);
      await worksOnlyOutside(box, direct, ["off", "ask"]);
      box.writeSettings(confined("on"));
      assert.equal((await act(box, direct).done).status, 0);
    });

    test("a command's own test server works", async (t) => {
      const box = make(t);
      const script = python(`server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(urllib.request.urlopen(f"http://localhost:{server.server_port}/act.sh").status)`);
      for (const network of ["off", "ask", "on"]) {
        box.writeSettings(confined(network));
        assert.equal((await act(box, script).done).stdout, "200\n", network);
      }
    });

    test("the proxy applies the domain rules", async (t) => {
      const server = await webServer(t);
      const rules = [rule("allow", "domain", "*.localhost"), rule("deny", "domain", "no.localhost")];
      const box = make(t, { settings: confined("ask", rules) });
      for (const flags of ["", "--proxytunnel"]) {
        assert.equal((await act(box, curl(`${server.named("yes")}/yes`, flags)).done).stdout, "served");
        for (const [url, why] of [[server.named("no"), /no\.localhost.*rule 2/], [server.url, /needs approval/]]) {
          const { stderr } = await act(box, curl(`${url}/no`, flags)).done;
          assert.match(stderr, /403[^]*blocked a connection[^]*outside the sandbox/);
          assert.match(stderr, why);
        }
      }
      assert.deepEqual(server.hits, ["/yes", "/yes"]);
    });

    test("other programs' sockets are out of reach", async (t) => {
      const box = make(t);
      for (const path of [join(box.root, "run/docker.sock"), box.path("~/agent.sock"), `/tmp/sayso-test-${process.pid}.sock`]) {
        await worksOnlyOutside(box, connect(await listen(t, path)), ["off", "ask", "on"]);
      }
    });
  });
}

test("so is an abstract socket, such as a display's", onlyLinux("only Linux has them"), async (t) => {
  const box = scratch(t);
  const name = `\0sayso-test-${process.pid}`;
  const server = python(`s = socket.socket(socket.AF_UNIX); s.bind(${JSON.stringify(name)}); s.listen(); print("up", flush=True); threading.Event().wait()`);
  await box.spawn("bash", ["-c", server]).expect(/up/);
  await worksOnlyOutside(box, connect(name), ["off", "ask", "on"]);
});

test("so are the gate, the session bus and the keyring", needs.secretService, async (t) => {
  const box = scratch(t);
  await startKeyring(box);
  box.terminal(["serve"]);
  const gate = "~/.local/state/sayso/run/gate.sock";
  await until("the gate", () => box.exists(gate));
  for (const path of [box.path(gate), join(box.root, "run/bus"), join(box.root, "run/keyring/control")]) {
    await worksOnlyOutside(box, connect(path), ["on"]);
  }
});

test("the proxy refuses a public name with a private address", onlyLinux("it needs its own hosts file"), async (t) => {
  const server = await webServer(t);
  const names = ["shop.test", "shop.example.com"];
  const box = scratch(t, { settings: confined("ask", names.map((name) => rule("allow", "domain", name))) });
  box.write("get.sh", names.map((name) => curl(`http://${name}:${server.port}/${name}`)).join("\n"));
  const { stderr } = await box.run(...withHosts(box, names, ["run", "--", "bash", "get.sh"]));
  assert.match(stderr, /public name that leads to the private address/);
  assert.deepEqual(server.hits, ["/shop.test"]);
});

test("a real popup allows one host and skips another, while the connections wait", needs.windows, async (t) => {
  const server = await webServer(t);
  const box = scratch(t, { settings: confined("ask") });
  const app = await startApp(box);
  const run = act(box, ["one", "one", "two"].map((name) => curl(`${server.named(name)}/${name}`)).join("\n"));
  const first = await app.popup();
  assert.match(await first.text(), /one\.localhost/);
  assert.match(await first.text(), /act\.sh/);
  assert.deepEqual(server.hits, []);
  await first.allow();
  const second = await app.popup();
  assert.match(await second.text(), /two\.localhost/);
  await second.skip("Use the mirror");
  const { stdout, stderr } = await run.done;
  assert.deepEqual([stdout, server.hits], ["servedserved", ["/one", "/one"]]);
  assert.match(stderr, /blocked a connection to two\.localhost.*Use the mirror/);

  const impatient = act(box, `${curl(server.named("late"))} & read -r; kill $!`, { input: null });
  await app.popup();
  impatient.write("\n");
  assert.match((await impatient.done).stderr, /late\.localhost.* was still waiting/);

  const { call } = await mcpClient(t, box);
  box.write("get.sh", curl(server.named("three")));
  const viaMcp = call("bash", { command: "bash get.sh" });
  await (await app.popup()).allow();
  assert.deepEqual(await viaMcp, { text: "served", isError: false });
});
