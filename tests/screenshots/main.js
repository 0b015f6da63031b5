// Makes every image in docs/images anew, from the real app. With a folder as its argument it writes
// there instead, in both themes, for a design review. Every other file here exports a set of scenes.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT, scratch, startApp, which } from "../support/index.js";

const review = process.argv[2];
const folder = review ? resolve(review) : join(ROOT, "docs/images");
if (!review) rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });

for (const name of readdirSync(import.meta.dirname).filter((name) => name !== "main.js")) {
  const { default: scenes } = await import(`./${name}`);
  const box = scratch(null);
  try {
    const app = await startApp(box, { scale: 2, compositor: true });

    /** Writes NAME.png, and with `dark` NAME-dark.png too. */
    const shot = async (page, name, { dark = Boolean(review) } = {}) => {
      for (const theme of dark ? ["dark", "light"] : ["light"]) {
        const file = join(folder, theme === "dark" ? `${name}-dark.png` : `${name}.png`);
        await app.theme(theme);
        await page.screenshot(file);
        frame(file);
        console.log(file);
      }
    };
    await scenes({ app, box, shot });
  } finally {
    await box.close();
  }
}

/** WebDriver gives the page alone, so this adds the corners and the shadow that a desktop shows. */
function frame(file) {
  const last = execFileSync(which("identify"), ["-format", "%[fx:w-1],%[fx:h-1]", file]);
  const corners = "( +clone -alpha transparent -fill white -draw".split(" ");
  const rounded = [...corners, `roundrectangle 0,0 ${last} 28,28`, ")", "-compose", "DstIn", "-composite"];
  const shadow = "-compose over ( +clone -background #14142a -shadow 28x18+0+12 ) +swap -background none -layers merge";
  const finish = `${shadow} +repage -depth 8 -strip`.split(" ");
  execFileSync(which("convert"), [file, "-alpha", "set", ...rounded, ...finish, file]);
}
