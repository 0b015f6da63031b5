// A script has destroyed uncommitted work.

import { goTo, idle } from "../e2e/settings/window.js";
import { shell } from "../e2e/undo/project.js";

const CART = (line) => `export function total(items) {\n  let sum = 0;\n  for (const item of items) {\n    ${line}\n  }\n  return sum;\n}\n`;

export default async function scenes({ app, box, shot }) {
  box.writeSettings({ first_run_done: true, presets: ["build", "edit", "git"] });
  box.write("src/cart.js", CART("sum += item.price;"));
  for (const name of ["checkout", "prices", "stock"]) box.write(`src/${name}.js`, `// ${name}\n`);
  box.write("tidy.py", 'import os\nos.system("git checkout -q .; rm shop.db notes.md; touch tidy.log")\n');
  shell(box, "git add -A; git commit -qm first");
  box.write("src/cart.js", CART("sum += item.price * item.quantity;"));
  box.write("notes.md", "Ask about VAT\n");
  box.write("shop.db", "\0");

  for (const line of ["git status", "python3 tidy.py", "ls src"]) await box.sayso(["run", "-c", line]);
  const page = await app.settings();
  await goTo(page, "Activity");
  await page.waitFor("2 deleted");
  await page.press("Undo call");
  await page.press("src/cart.js");
  await page.waitFor("item.quantity", "dialog");
  await idle(page);
  await page.eval(() => document.activeElement.blur());
  await shot(page, "undo");
}
