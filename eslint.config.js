import js from "@eslint/js";
import svelte from "eslint-plugin-svelte";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "gen", "ui/dist", "ui/src/generated", "tests/agents/clis"]),
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  { files: ["**/*.{js,mjs}"], languageOptions: { globals: globals.node } },
  // Tests hold functions that run inside the windows.
  { files: ["ui/src/**", "tests/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.svelte", "**/*.svelte.ts"], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ["ui/src/**"],
    ignores: ["ui/src/shared/backend.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          paths: [{ name: "@lucide/svelte", allowTypeImports: true, message: "Import each icon by itself." }],
          patterns: [{ group: ["@tauri-apps/*"], message: "Go through shared/backend." }],
        },
      ],
    },
  },
);
