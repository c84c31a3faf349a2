// Runs as dist/server.js, beside the built page.
import type { AddressInfo } from "node:net";
import { networkInterfaces } from "node:os";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DEFAULT_PORT, startDemo } from "./start-demo.ts";

const USAGE = `Usage: npm start -- [DIR] [--port N] [--host H] [--store DIR]

  DIR          a folder with a Spine character, a texture and sounds (default: the demo's own)
  --port N     default ${DEFAULT_PORT}, or a free port if that one is busy
  --host H     default 127.0.0.1; 0.0.0.0 lets in phones and other machines
  --store DIR  saves games there, so that they go on after a restart`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      port: { type: "string" },
      host: { type: "string" },
      store: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error(`Name one folder at most.\n\n${USAGE}`);
  if (values.port !== undefined && !(/^\d+$/.test(values.port) && +values.port <= 65_535)) {
    throw new Error("--port takes a whole number from 0 to 65535.");
  }

  const page = fileURLToPath(new URL(".", import.meta.url));
  const demo = await startDemo({
    page,
    resources: resolve(positionals[0] ?? resolve(page, "../assets")),
    saves: values.store,
    host: values.host || "127.0.0.1",
    port: values.port === undefined ? undefined : Number(values.port),
  });

  // Ctrl-C comes twice under npm: from the terminal, and passed on by npm.
  let closing: Promise<void> | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGBREAK"])
    process.on(signal, () => (closing ??= demo.close()));

  if (demo.laneProblem) {
    console.log(`No datagram lane, so the game runs over the WebSocket. ${demo.laneProblem}`);
  }
  const urls = urlsOf(demo.address).map((url) => `  ${url}\n`);
  console.log(`\nThe Rask demo is running. Open it in two tabs:\n\n${urls.join("")}`);
  console.log("Ctrl-C stops it.");
}

function urlsOf({ address, port }: AddressInfo): string[] {
  const own = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  const hosts = ["0.0.0.0", "::"].includes(address)
    ? own.filter(({ family }) => family === "IPv4").map((entry) => entry.address)
    : [address.includes(":") ? `[${address}]` : address];
  return hosts.map((host) => `http://${host}:${port}/`);
}

await main().catch((error: NodeJS.ErrnoException) => {
  console.error(
    error.code?.startsWith("ERR_PARSE_ARGS") ? `${error.message}\n\n${USAGE}` : error.message,
  );
  process.exitCode = 1;
});
