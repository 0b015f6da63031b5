import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte({ configFile: false })],
  build: {
    target: "safari16",
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
    rolldownOptions: { input: ["index.html", "popup.html"].map((page) => `${import.meta.dirname}/${page}`) },
  },
});
