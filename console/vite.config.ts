import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The files that /graphql takes from a CDN when there is no console. */
const GRAPHIQL = [
  "graphiql/graphiql.min.css",
  "graphiql/graphiql.min.js",
  "react/umd/react.production.min.js",
  "react-dom/umd/react-dom.production.min.js",
];

const graphiql: Plugin = {
  name: "graphiql",
  generateBundle() {
    for (const file of GRAPHIQL) {
      const source = readFileSync(resolve(import.meta.dirname, "node_modules", file));
      this.emitFile({ type: "asset", fileName: `graphiql/${basename(file)}`, source });
    }
  },
};

export default defineConfig({
  // Relative, so that the server can sit under any path behind a proxy.
  base: "./",
  plugins: [react(), graphiql],
  resolve: { alias: { "@": resolve(import.meta.dirname, "src") } },
  build: {
    outDir: "../src/mycelium/app/console",
    emptyOutDir: true,
    // The content security policy allows no fonts from `data:` addresses.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    // Libraries mark modules for compilers that are not used here.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    reportCompressedSize: false,
    license: { fileName: "assets/licences.md" },
  },
  server: { proxy: { "/graphql": { target: process.env.MYCELIUM_URL ?? "http://127.0.0.1:8470", ws: true } } },
});
