import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const packages = fileURLToPath(new URL("packages", import.meta.url));

export default defineConfig({
  resolve: {
    // Tests run the source, so an edit needs no build.
    alias: [
      { find: /^@rask\/client$/, replacement: `${packages}/client/src/node.ts` },
      { find: /^@rask\/([a-z-]+)$/, replacement: `${packages}/$1/src/index.ts` },
      { find: /^@rask\/([a-z-]+)\/([a-z-]+)$/, replacement: `${packages}/$1/src/$2.ts` },
    ],
  },
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 10 } },
  },
});
