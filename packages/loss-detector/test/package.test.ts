import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";

const cwd = fileURLToPath(new URL("..", import.meta.url));

async function run(...args) {
  const { stdout } = await promisify(execFile)(process.execPath, ["--import", "tsx", ...args], {
    cwd,
  });
  return stdout;
}

async function bundle(names) {
  const stdin = { contents: `export ${names} from "./src/index.ts"`, resolveDir: cwd };
  const options = { bundle: true, minify: true, format: "esm", target: "es2022", write: false };
  return (await build({ stdin, ...options })).outputFiles[0].text;
}

test("the UDP example repairs its table", async () => {
  expect(await run("examples/udp-table.ts")).toMatch(/ [1-9]\d+ were lost\. 64 of 64 cells match/);
});

test("the soak command reports on every preset", async () => {
  const report = await run("test/soak.ts", "--packets", "2000");
  expect(report.match(/^\w+(?=: 2000 packets.*one verdict each$)/gm)).toEqual([
    "lan",
    "wifi",
    "mobile",
    "awful",
  ]);
});

test("the package is at most 4 kB, and the wrapper is left out when unused", async () => {
  const whole = await bundle("*");
  expect(gzipSync(whole).length).toBeLessThanOrEqual(4000);
  expect(whole).toContain("onRestart");
  expect(await bundle("{ LossDetector }")).not.toContain("onRestart");
});
