// Generates commands with a secret in them, in many positions and quotings.

/** The same numbers for the same seed. */
export function random(seed) {
  let state = seed >>> 0;
  const next = (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
  return { next, pick: (items) => items[next(items.length)] };
}

/** Two halves that are each telling, around a character that needs quoting. */
export function madeUp({ next, pick }) {
  const half = () => `${pick("qzx")}${next(9)}${Array.from({ length: 7 }, () => pick("abcdefghjkmnpqrstuvwxyzQWZ")).join("")}`;
  const halves = [half(), half()];
  return { halves, value: halves.join(pick(["", "-", "$", "'", '"', "!", "&", "#", "*", "\\", "=", "%", ";"])) };
}

const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/["$\\`]/g, "\\$&")}"`;
const QUOTINGS = [
  single,
  double,
  (text) => text.replace(/[^\w-]/g, "\\$&"),
  (text) => single(text.slice(0, 5)) + double(text.slice(5)),
  (text) => `$'${text.replace(/\W/g, (c) => `\\x${c.charCodeAt(0).toString(16)}`)}'`,
];

/** Places that say by themselves that they hold a secret. `q` quotes a word. */
const TELLING = [
  (s, q) => `API_TOKEN=${q(s)} ./deploy.sh`,
  (s, q) => `export DB_PASSWORD=${q(s)} && ./login.sh "$DB_PASSWORD"`,
  (s, q) => `P=${q(s)}; sshpass -p "$P" ssh web.test`,
  (s, q) => `mysql -udev -p${q(s)} shop`,
  (s, q) => `docker login -u dev -p ${q(s)} images.test`,
  (s, q) => `echo ${q(s)} | docker login -u dev --password-stdin`,
  (s, q) => `curl -su ${q(`me:${s}`)} https://api.test`,
  (s, q) => `curl -d ${q(JSON.stringify({ user: "me", password: s }))} https://api.test`,
  (s, q) => `curl -d ${q(JSON.stringify({ body: JSON.stringify({ apiKey: s }) }))} https://api.test`,
  (s, q) => `curl -H ${q(`Authorization: Bearer ${s}`)} https://api.test`,
  (s, q) => `psql ${q(`postgres://dev:${encodeURIComponent(s)}@db.test/shop`)}`,
  (s, q) => `my-tool --client-secret=${q(s)} sync`,
  (s, q) => `redis-cli -a ${q(s)} ping`,
];
/** Places that only the keyring can tell. */
const ANYWHERE = [
  (s, q) => `./deploy.sh ${q(s)}`,
  (s, q) => `touch ${q(`out/${s}`)}`,
  (s, q) => `X=${q(s)}; my-tool "a${"$"}{X}b"`,
  (s, q) => `my-tool --note ${q(`${"long ".repeat(56)}${s}`)}`,
  (s, q) => `my-tool sync > ${q(s)}`,
];
const AROUND = [
  (line) => line,
  (line) => `cd . && ${line}`,
  (line) => `bash -c ${single(line)}`,
  (line) => `ssh web.test ${double(line)}`,
  (line) => `for n in 1 2; do ${line}; done`,
];

/** `isStored` says that the secret is one of the project's variables. */
export function command(dice, secret, isStored) {
  const place = dice.pick(isStored ? [...TELLING, ...ANYWHERE, ...ANYWHERE] : TELLING);
  return dice.pick(AROUND)(place(secret, dice.pick(QUOTINGS)));
}
