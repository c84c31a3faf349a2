// The real `rask` command, bundled from the source, in a process that ends with the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

export function spawnRask(context, args, { env = {}, nodeArgs = [], cwd = pathOf(".") } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("RASK_"));
  const needsLoader = args[0] !== "dev" && args.some((arg) => `${arg}`.endsWith(".ts"));
  const loader = needsLoader ? ["--import=tsx"] : [];
  const child = spawn(
    process.execPath,
    [...loader, ...nodeArgs, inject("raskCommand"), ...args.map(String)],
    {
      cwd,
      env: {
        ...Object.fromEntries(inherited),
        TSX_TSCONFIG_PATH: pathOf("tsconfig.source.json"),
        ...env,
      },
    },
  );
  const rask = {
    child,
    stdout: "",
    stderr: "",
    /** The exit status, or the name of the signal that ended it. */
    exited: once(child, "close").then(([status, signal]) => status ?? signal),
    logs: () => (rask.stderr.match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line)),
  };
  child.stdout.setEncoding("utf8").on("data", (text) => (rask.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (rask.stderr += text));
  context.onTestFinished(async () => {
    child.kill("SIGKILL");
    await rask.exited;
  });
  return rask;
}

export async function runRask(context, args, options) {
  const rask = spawnRask(context, args, options);
  const status = await rask.exited;
  return { status, stdout: rask.stdout, stderr: rask.stderr };
}

/** Runs `rask serve` on a free port, and resolves when it has printed its address. */
export function startServe(context, args = [], options = undefined) {
  return listening(spawnRask(context, ["serve", "--port", 0, ...args], options));
}

export function listening(rask) {
  return new Promise((resolve, reject) => {
    rask.child.stdout.on("data", () => {
      rask.url = /wss?:\/\/\S+(?=\n)/.exec(rask.stdout)?.[0];
      rask.metricsUrl = /(http:\S+)\/metrics/.exec(rask.stdout)?.[1];
      rask.inspectorUrl = /Inspector on (\S+)/.exec(rask.stdout)?.[1];
      if (rask.url) resolve(rask);
    });
    rask.exited.then((status) => reject(new Error(`rask ended (${status}): ${rask.stderr}`)));
  });
}

/** Holds a loopback port until `release` or the end of the test. */
export async function holdPort(context) {
  const holder = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(holder, "listening");
  context.onTestFinished(() => void holder.close());
  return { port: holder.address().port, release: () => once(holder.close(), "close") };
}

/** The samples of a server's `/metrics`, by name and labels. */
export async function metricsOf({ metricsUrl }) {
  const text = await (await fetch(`${metricsUrl}/metrics`)).text();
  const samples = [...text.matchAll(/^(\w\S*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}
