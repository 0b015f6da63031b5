import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { SAYSO, startKeyring, which } from "../support/index.js";
import { authority, bindSecret, BOUND, tlsServer } from "../support/tls.js";
import { race } from "./processes.js";
import { table } from "./report.js";

const SETTINGS = { sandbox: { enabled: true }, rules: [{ action: "allow", kind: "domain", pattern: "*.localhost" }] };
const PIECE = randomBytes(1_000_000);

export async function measure(fixtures) {
  const megabytes = fixtures.size(500);
  const [bound, unbound] = [fixtures.box(SETTINGS), fixtures.box(SETTINGS)];
  const web = await tlsServer(authority(bound)(["*.shop.localhost"]), (request, response) => {
    const count = Number(request.url.split("/")[1]);
    Readable.from(Array(count).fill(PIECE)).pipe(response.setHeader("content-length", count * PIECE.length));
  });
  fixtures.stopLater(web.stop);
  unbound.env.SSL_CERT_FILE = bound.env.SSL_CERT_FILE;
  for (const box of [bound, unbound]) await startKeyring(box);
  await bindSecret(bound, "TOKEN", BOUND, "api.shop.localhost");
  await bindSecret(unbound, "TOKEN", BOUND);
  // The empty `--noproxy` keeps the server from being taken for the command's own.
  const script = `curl -fsS --noproxy '' -H "Authorization: Bearer $TOKEN" -w '%{stderr}%{size_download}\\n' "$1" >/dev/null\n`;
  for (const box of [bound, unbound]) box.write("get.sh", script);

  for (const [what, path, bytes, atMost] of [
    [`${megabytes} MB`, megabytes, megabytes * PIECE.length, 2],
    ["200 empty replies", "0/[1-200]", 0],
  ]) {
    const entry = (name, box, host, isReal, more) => {
      const line = [which("sh"), "get.sh", `${web.at(`${host}.shop.localhost`)}/${path}`];
      const check = ({ stderr }) => {
        assert.match(stderr, new RegExp(`^${bytes}$`, "m"));
        assert.equal(web.heard.at(-1).authorization === `Bearer ${BOUND}`, isReal, name);
      };
      return { name, box, command: more ? [SAYSO, "run", "--", ...line] : line, check, ...more };
    };
    const direct = { ...entry(`${what}, direct`, unbound, "api", false), short: "direct" };
    const before = entry("confined, with no bound secret", unbound, "cdn", true, { against: direct, short: "no bound secret" });
    const entries = [
      direct,
      entry("from a bound host", bound, "api", true, { against: direct, atMost }),
      before,
      entry("from another host, beside a bound secret", bound, "cdn", false, { against: before, atMost: atMost && 1.1 }),
    ];
    table("ms", await race(entries));
  }
}
