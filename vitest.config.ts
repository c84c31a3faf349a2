import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const packages = fileURLToPath(new URL("packages", import.meta.url));
/** These mock a module, so they cannot share a process with other files. */
const MOCKING = [
  "packages/server/test/resources/watch.test.ts",
  "test/resources/wire-size.test.ts",
];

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
    // By default one core is left idle, but many of these tests wait for another process.
    maxWorkers: "100%",
    restoreMocks: true,
    // Many tests have a client that listens only to the events under test.
    onConsoleLog: (log) => !/^(Rask: The event .* has no listener.*\n?)+$/.test(log),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 10 } },
    projects: [
      {
        extends: true,
        test: {
          name: "source",
          include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
          exclude: ["**/node_modules/**", "test/packaging/**", ...MOCKING],
          globalSetup: "test/support/bundle-command.ts",
          // A process for each file would load the packages a hundred times.
          isolate: false,
        },
      },
      { extends: true, test: { name: "source-mocking", include: MOCKING } },
      {
        extends: true,
        test: {
          name: "packaging",
          include: ["test/packaging/*.test.ts"],
          globalSetup: "test/packaging/support/pack.ts",
          testTimeout: 150_000,
          // Afterwards, since installs load the machine and the manual's examples take fixed ports.
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
