// Runs a script in a network namespace of its own, with addresses beyond loopback and no way out.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { root } from "../../scripts/public-packages.mjs";
import { lacks, requireProgram } from "./requirements.ts";

export const [FIRST_ADDRESS, SECOND_ADDRESS] = ["10.77.0.1", "10.77.0.2"];

const setupWith = (ip) =>
  [
    "link set lo up",
    "link add near type veth peer name far",
    `address add ${FIRST_ADDRESS}/24 dev near`,
    `address add ${SECOND_ADDRESS}/24 dev near`,
    "link set near up",
    "link set far up",
  ]
    .map((command) => `"${ip}" ${command}`)
    .join(" && ");

function folderIn(context, parent) {
  mkdirSync(parent, { recursive: true });
  const folder = mkdtempSync(join(parent, "rask-isolated-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Calls the module's default export there with `input`, and returns its result. Both are JSON. */
export async function runIsolated(context, moduleUrl, input) {
  const unshare = requireProgram(context, "UNSHARE", "unshare");
  const setup = setupWith(requireProgram(context, "IP", "ip"));
  // With process ids of its own, all that the script has started ends with it.
  const flags = ["--net", "--pid", "--kill-child", "--mount-proc"];
  if (process.getuid() !== 0) flags.push("--map-root-user");
  const probe = spawnSync(unshare, [...flags, "sh", "-c", setup], { encoding: "utf8" });
  if (probe.status !== 0) lacks(context, `No network namespace can be made: ${probe.stderr}`);

  // Under the root, whose dependencies are those of all the packages.
  const script = join(folderIn(context, join(root, "node_modules/.cache")), "script.mjs");
  const contents = `
    import run from ${JSON.stringify(fileURLToPath(moduleUrl))};
    const result = JSON.stringify(await run(${JSON.stringify(input)}));
    process.stdout.write(result, () => process.exit());`;
  await build({
    stdin: { contents, resolveDir: root },
    tsconfig: join(root, "test/support/tsconfig.source.json"),
    outfile: script,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });

  const home = folderIn(context, tmpdir());
  const command = ["sh", "-c", `${setup} && "$0" "$1"`, process.execPath, script];
  const child = spawn(unshare, [...flags, ...command], {
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: home },
  });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  const [output, errors, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  if (status !== 0) throw new Error(`The script ended with ${status}:\n${errors}`);
  return JSON.parse(output);
}
