import { expect, test } from "vitest";
import popupGranted from "../../src-tauri/app/popup/commands.txt?raw";
import settingsGranted from "../../src-tauri/app/settings/commands.txt?raw";
import popupCalls from "../src/popup/commands.ts?raw";
import settingsCalls from "../src/settings/api.ts?raw";

test.each([
  ["Settings", settingsCalls, settingsGranted],
  ["the popup", popupCalls, popupGranted],
])("%s is granted just the commands that it calls", (_window, calls, granted) => {
  const called = [...calls.matchAll(/\bcall(?:<\w+>)?\("(\w+)"/g)].map(([, name]) => name);
  expect(called.sort()).toEqual(granted.trim().split(/\s+/).sort());
});
