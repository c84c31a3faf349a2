// Runs a game whose files stand on a page of the manual, as its reader would.
import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { launchChromium } from "./chromium.ts";

const inRepo = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const readManual = (name) => readFileSync(inRepo(`docs/${name}`), "utf8");

/** A page's files by name, changed by the diffs in `edits`. */
export function filesOf(manual, edits = "") {
  const blocks = manual.matchAll(/^```(?:js|html)\n(\S+ (\S+).*?)^```$/gms);
  const files = Object.fromEntries(Array.from(blocks, ([, code, name]) => [name, code]));
  for (const [, name, hunk] of edits.matchAll(/^@@ (\S+) @@\n((?:[ +-].*\n)+)/gm)) {
    const without = (lines) => hunk.replace(lines, "").replace(/^./gm, "");
    const parts = files[name].split(without(/^\+.*\n/gm));
    expect(parts, `${name} must hold this once:\n${hunk}`).toHaveLength(2);
    files[name] = parts.join(without(/^-.*\n/gm));
  }
  return files;
}

/** Runs a program until the test ends, and waits for it to print the port that it took. */
async function start(context, folder, command, args) {
  const child = spawn(command, args, { cwd: folder });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const address = /127\.0\.0\.1:(\d+)\D/;
  await expect.poll(() => output).toMatch(address);
  return { child, port: address.exec(output)[1], output: () => output };
}

/** Only the ports and the server's `preamble` differ from the page. `@rask/*` is this checkout's source. */
export async function runGame(context, manual, files, preamble = "") {
  const browser = await launchChromium(context);
  const folder = mkdtempSync(join(tmpdir(), "rask-manual-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, "assets"));
  const save = (port) => {
    for (const [name, code] of Object.entries(files)) {
      writeFileSync(join(folder, name), code.replace("3000", port));
    }
  };
  const tsconfig = inRepo("tsconfig.base.json");

  save("0");
  buildSync({
    entryPoints: [join(folder, "server.js")],
    outfile: join(folder, "server.mjs"),
    banner: { js: preamble },
    bundle: true,
    platform: "node",
    format: "esm",
    tsconfig,
    alias: { ws: inRepo("packages/server/node_modules/ws/wrapper.mjs") },
    external: [inRepo("packages/server/node_modules/*")],
  });
  const server = await start(context, folder, process.execPath, ["server.mjs"]);
  save(server.port);
  const flags = /^npx esbuild (.*)/m.exec(manual)[1].replace("8000", "0").split(" ");
  const esbuild = inRepo("node_modules/.bin/esbuild");
  const site = await start(context, folder, esbuild, [...flags, `--tsconfig=${tsconfig}`]);

  const errors = [];
  async function visit(name, initScript) {
    const page = await browser.newPage({ viewport: { width: 520, height: 560 } });
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => /Error|Rask/.test(line.text()) && errors.push(line.text()));
    if (initScript) await page.addInitScript(initScript);
    await page.goto(`http://127.0.0.1:${site.port}/?name=${name}`);
    return page;
  }
  function expectNoErrors() {
    expect(errors).toEqual([]);
    expect(server.output()).not.toMatch(/threw/);
  }
  return { visit, server: server.child, expectNoErrors };
}
