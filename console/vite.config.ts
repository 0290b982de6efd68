import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** GraphiQL's files. They are bundled so that /graphql needs a CDN only when the console is not built. */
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

/** Scripts that the console shares with GraphiQL's page, which the server sends unbundled. */
const PAGES = resolve(import.meta.dirname, "../src/mycelium/app/pages");

export default defineConfig({
  // Relative, so that the server can sit under any path behind a proxy.
  base: "./",
  plugins: [react(), graphiql],
  resolve: { alias: { "@": resolve(import.meta.dirname, "src"), "@pages": PAGES } },
  build: {
    outDir: "../src/mycelium/app/console",
    emptyOutDir: true,
    // Never inline assets: the content security policy forbids fonts from `data:` URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    // Silence warnings about directives such as "use client", which are meant for other compilers.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    reportCompressedSize: false,
    license: { fileName: "assets/licences.md" },
  },
  server: {
    fs: { allow: [".", PAGES] },
    proxy: {
      "^/(graphql|health|sign-in|sign-out)": { target: process.env.MYCELIUM_URL ?? "http://127.0.0.1:8470", ws: true },
    },
  },
});
