import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import { join } from "node:path";
import { which } from "./programs.js";

/** A made-up token with an issuer's shape. */
export const BOUND = "ghp_7c41D09be2F6a8Made0Up1Token2Value3Xy";

const KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";

/**
 * An authority that the box trusts through `SSL_CERT_FILE`, and a way to have it issue `{ key, cert }` for some names.
 * `days` is negative for a certificate that has expired, and `signer` is false for one that signs itself.
 */
export function authority(box) {
  const folder = fs.mkdtempSync(join(box.root, "tls"));
  const openssl = (words) => execFileSync(which("openssl"), words.split(" "), { cwd: folder, stdio: "pipe" });
  openssl(`req -x509 ${KEY} -keyout ca.key -out ca.crt -subj /CN=Tests`);
  box.env.SSL_CERT_FILE = join(folder, "ca.crt");
  return (names, { days = 2, signer = true } = {}) => {
    const subject = `-subj /CN=Server -addext subjectAltName=${names.map((name) => `${/^\d/.test(name) ? "IP" : "DNS"}:${name}`)}`;
    if (signer) {
      openssl(`req ${KEY} -keyout own.key -out own.csr ${subject}`);
      openssl(`x509 -req -in own.csr -CA ca.crt -CAkey ca.key -copy_extensions copy -days ${days} -out own.crt`);
    } else {
      openssl(`req -x509 ${KEY} -keyout own.key -out own.crt ${subject}`);
    }
    return { key: fs.readFileSync(join(folder, "own.key")), cert: fs.readFileSync(join(folder, "own.crt")) };
  };
}

/** A loopback HTTPS server. `heard` has each request's path and headers. Close it with `stop`. */
export async function tlsServer(identity, respond) {
  const heard = [];
  const server = https.createServer(identity, (request, response) => {
    heard.push({ url: request.url, ...request.headers });
    respond(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { server, heard, port, at: (name) => `https://${name}:${port}`, stop: () => server.close().closeAllConnections() };
}

export async function bindSecret(box, name, value, ...hosts) {
  const { status, stderr } = await box.sayso(["env", "set", name, ...hosts.flatMap((host) => ["--host", host])], { input: value });
  assert.equal(status, 0, stderr);
}
