// Opening the Settings window, and the few things that its tests do over and over.

import { ask, findWindow, scratch, SETTINGS, startApp, startKeyring, until, xdotool } from "../../support/index.js";

export const PAGES = [
  "General",
  "Activity",
  "Approvals",
  "Rules",
  "Web and files",
  "Programs",
  "Sandbox",
  "Classifier",
  "Agents",
  "Projects",
  "Skills",
];

export const rule = (action, pattern, more) => ({ action, kind: "command", pattern, ...more });

/** A scratch home past the first run, its app, and its Settings window. */
export async function openSettings(t, { settings, keyring = false, prepare } = {}) {
  const box = scratch(t, { settings: { first_run_done: true, ...settings } });
  if (keyring) await startKeyring(box);
  await prepare?.(box);
  const app = await startApp(box);
  return { box, app, page: await app.settings() };
}

export async function goTo(page, name) {
  await page.press(name, "nav");
  await until(`the ${name} page`, () => page.count(`main[aria-label="${name}"] h1`));
}

/** Waits for the page to have nothing under way. */
export function idle(page) {
  return until("the page to load", async () => {
    await page.settle();
    return (await page.count(".progress")) === 0;
  });
}

export async function openRules(t, rules = [], more = {}) {
  const window = await openSettings(t, { settings: { rules }, ...more });
  await goTo(window.page, "Rules");
  return window;
}

export function inOrder(box, ...patterns) {
  return saved(box, patterns.join(", "), ({ rules }) => rules.map(({ pattern }) => pattern).join() === patterns.join());
}

/** Moves the real pointer to the middle of the control with this label. */
export async function pointAt(box, page, label) {
  const find = (label) => {
    const control = document.querySelector(`[aria-label="${label}"]`);
    control.scrollIntoView({ block: "nearest" });
    return control.getBoundingClientRect().toJSON();
  };
  const { x, y, width, height } = await until(`a control named "${label}"`, () => page.eval(find, label));
  await xdotool(box, "mousemove", "--window", await findWindow(box, SETTINGS), Math.round(x + width / 2), Math.round(y + height / 2));
}

export function closed(page) {
  return until("the sheet to close", async () => (await page.count("dialog")) === 0);
}

export function saved(box, what, holds) {
  return until(`${what} to be saved`, () => holds(box.readSettings()));
}

/** Flips a switch, and waits until it shows the saved state. */
export async function flip(page, label) {
  const state = () => page.eval((label) => document.querySelector(`[role=switch][aria-label="${label}"]`).ariaChecked, label);
  const before = await until(`the ${label} switch`, state);
  await page.click(`[role=switch][aria-label="${label}"]`);
  await until(`${label} to flip`, async () => (await state()) !== before);
}

/** A selector for the control that the `<label for>` with this text names. */
export async function labelled(page, text) {
  const find = (text) => [...document.querySelectorAll("label[for]")].find((label) => label.innerText === text).htmlFor;
  return `[id="${await until(`the label ${text}`, () => page.eval(find, text))}"]`;
}

/** Adds to one of the lists that have a field and an Add button. */
export async function addTo(page, noun, text) {
  await page.fill(`[aria-label="New ${noun}"]`, text);
  await page.press(`Add ${noun}`);
  await until(`${text} in the list`, () => page.count(`[aria-label=${JSON.stringify(`Remove ${text}`)}]`));
}

/** What `sayso check` says of a command or a request, from the settings on the disk. */
export async function verdict(box, call) {
  const request = { cwd: box.project, ...(typeof call === "string" ? { tool: "bash", command: call } : call) };
  const { stdout } = await box.sayso(["check", "--json"], { input: `${JSON.stringify(request)}\n` });
  return JSON.parse(stdout).verdict;
}

/** Puts a command to the running gate, which runs nothing. `answer` gets the popup, if there is to be one. */
export async function put({ box, app }, command, answer, more) {
  const { outcome } = ask(box, { tool: "bash", command, ...more });
  if (answer) await answer(await app.popup());
  return outcome;
}

/** Types a path into the system's file dialog. */
export async function pickFile(box, title, path) {
  const find = () => xdotool(box, "search", "--onlyvisible", "--name", `^${title}$`);
  const dialog = await until(`the ${title} dialog`, find);
  // GTK completes a name while it is typed, which can garble it. With a `%` after the cursor, nothing matches.
  await xdotool(box, "windowactivate", "--sync", dialog, "key", "ctrl+l", "ctrl+a", "percent", "Home", "type", path);
  await xdotool(box, "key", "Delete");
  // GTK ignores Open and Save until it has looked the path up, so they are pressed again and again. A Return that
  // came just too late would press a button in Settings; their mnemonics do nothing there.
  await until(`the ${title} dialog to take ${path}`, async () => {
    if (!(await find())) return true;
    await xdotool(box, "key", title.startsWith("Export") ? "alt+s" : "alt+o");
  });
}
