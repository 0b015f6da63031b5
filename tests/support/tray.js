import { busCall } from "./bus.js";
import { until } from "./until.js";

/** The tray's menu as a panel reads and clicks it. A label is a text or a pattern. */
export function tray(box, app) {
  const call = (...args) => busCall(box, `org.kde.StatusNotifierItem-${app.pid}-1`, "/MenuBar", ...args);
  const item = (label) =>
    until(`"${label}" in the tray`, async () => {
      const layout = await call("com.canonical.dbusmenu.GetLayout", "0", "-1", "[]");
      const has = (all) => (label instanceof RegExp ? label.test(all) : all.includes(`<'${label}'>`));
      const found = [...layout.matchAll(/\((\d+), \{([^}]*)\}/g)].find(([, , all]) => has(all));
      return found && { id: found[1], checked: found[2].includes("'toggle-state': <1>") };
    });
  const click = async (label) => call("com.canonical.dbusmenu.Event", (await item(label)).id, "clicked", "<0>", "0");
  return { item, click };
}
