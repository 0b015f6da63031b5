import { setTimeout as pause } from "node:timers/promises";
import { startApp } from "../support/index.js";
import { count, sample, table } from "./report.js";

const RUNS = 7;
const DECISIONS = 'ul[aria-label="Decisions"] li';
const RULES = 'ol[aria-label="Command rules"] li';
const FORECAST = '[aria-label="What this would do"]';

/**
 * Runs in the page. Clicks `target`, or types `text` into it, and gives the milliseconds until a
 * frame is drawn in which the first element matching `result` has the text `shows`.
 */
async function act({ target, text, result, shows = "" }) {
  const element = document.querySelector(target);
  const start = performance.now();
  await new Promise((found) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector(result)?.textContent.includes(shows)) return;
      observer.disconnect();
      found();
    });
    observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    if (text === undefined) return element.click();
    element.value = text;
    element.dispatchEvent(new Event("input", { bubbles: true }));
  });
  await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  return performance.now() - start;
}

async function measurePages(page, decisions, rules) {
  const link = (name) => `nav button[title="${name}"]`;
  /** Each run starts on a freshly opened page, once that has finished loading. */
  const row = async (name, from, step) => {
    const run = async (index) => {
      for (const each of ["Programs", from]) await page.click(link(each));
      await pause(300);
      return page.eval(act, step(index));
    };
    return { name, samples: await sample(RUNS, run), atMost: 100 };
  };
  const search = (call) => ({ target: '[aria-label="Search activity"]', text: call, result: DECISIONS, shows: call });
  const among = `${count(decisions)} decisions`;
  const oldest = (index) => `job${decisions - 10 * (index + 1)}`;
  return [
    await row(`open Activity, ${among}`, "Programs", () => ({ target: link("Activity"), result: DECISIONS })),
    await row("  search for a frequent call", "Activity", (index) => search(`job${491 + index}`)),
    await row("  search for one of the oldest", "Activity", (index) => search(oldest(index))),
    await row("  preview a rule", "Rules", (index) => ({
      target: 'form [aria-label="Pattern"]',
      text: `docker job${4 + 8 * index}*`,
      result: FORECAST,
    })),
    await row(`  open Rules, ${count(rules)} rules`, "Programs", () => ({ target: link("Rules"), result: RULES })),
  ];
}

export async function measure(fixtures) {
  const rows = [];
  for (const decisions of [10_000, fixtures.size(1_000_000)]) {
    const app = await startApp(await fixtures.usedBox(decisions));
    try {
      rows.push(...(await measurePages(await app.settings(), decisions, fixtures.size(5000))));
    } finally {
      await app.kill();
    }
  }
  table("ms", rows);
}
