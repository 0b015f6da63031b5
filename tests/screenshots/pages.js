// The Settings window, in a sample home.

import { furnish } from "../e2e/settings/sample.js";
import { goTo, idle } from "../e2e/settings/window.js";
import { startKeyring } from "../support/index.js";

const DAY_MS = 86_400_000;
/** For each of the days before today, how often the sample's calls are repeated. */
const BUSY = [5, 7, 4, 6, 1, 0, 6, 8, 5, 7, 3, 0, 2];

/** Dates copies of today's decisions back, so that the chart has two weeks to draw. */
async function backdate(box, page) {
  const { entries } = (await page.invoke("activity", { query: {} })).value;
  const copies = BUSY.flatMap((times, days) =>
    entries.flatMap((entry, index) => {
      const routine = ["read", "rule"].includes(entry.decided_by) && entry.verdict === "allow";
      const length = routine ? times : Math.floor((times * (days + index + 4)) / 60);
      return Array.from({ length }, (_, copy) => ({ ...entry, time: entry.time - (days + 1) * DAY_MS - copy }));
    }),
  );
  const lines = copies.map((entry) => JSON.stringify({ version: 1, entry: { ...entry, id: entry.time * 1000 }, rules: [] }));
  box.write("~/.local/share/sayso/activity/spool/waiting.jsonl", lines.join("\n"));
  await box.sayso(["log"]);
}

export default async function scenes({ app, box, shot }) {
  await startKeyring(box);
  await furnish({ box, app });
  const page = await app.settings();
  const take = async (name, options) => {
    await idle(page);
    await page.eval(() => document.activeElement.blur());
    await shot(page, name, options);
  };

  await take("general");
  await goTo(page, "Rules");
  await page.waitFor("Shadowed");
  await take("rules");
  await page.fill('[aria-label="Command to try"]', "npm run build && git push origin main");
  await page.fill('[aria-label="Pattern"]', "docker *");
  await page.waitFor(/Would ask.*You skipped this/s);
  await take("workbench", { dark: true });

  await backdate(box, page);
  await goTo(page, "Activity");
  await page.waitFor("npm run lint");
  await take("activity", { dark: true });
  for (const name of ["Sandbox", "Agents", "Projects"]) {
    await goTo(page, name);
    await take(name.toLowerCase());
  }

  box.write(".env", "APP_NAME=Webshop\nAPP_ENV=local\nAPP_KEY=base64:c2FtcGxlIGtleQ==\nDB_HOST=127.0.0.1\nDB_PASSWORD=root\nSTRIPE_SECRET=made-up-7c41\n");
  await page.press("Import .env into webshop");
  await page.waitFor("STRIPE_SECRET", "dialog");
  await take("import-env");
  await page.press("Cancel");

  await box.sayso(["config", "set", "first_run_done", "false"]);
  await page.waitFor(/Welcome.*Codex/s);
  await take("first-run");
}
