import type { CodegenConfig } from "@graphql-codegen/cli";

/** Checks every `graphql(...)` operation against the committed schema, and gives it its types. */
export default {
  schema: "../schema/schema.graphql",
  documents: ["src/**/*.{ts,tsx}", "!src/generated"],
  generates: {
    "src/generated/": {
      preset: "client",
      presetConfig: { fragmentMasking: false },
      config: { documentMode: "string", enumsAsTypes: true, useTypeImports: true, scalars: { DateTime: "string" } },
    },
  },
} satisfies CodegenConfig;
