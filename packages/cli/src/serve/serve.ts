import { escapeControls } from "@rask/resource-formats";
import { createServer, type Logger, type Resource, type Server } from "@rask/server";
import { STOP_SIGNALS, TERMINATE } from "../signals.ts";
import { LOOPBACK, type ServeFlags } from "./flags.ts";
import { createLogger } from "./log.ts";
import { serverOptionsOf } from "./server-options.ts";
import { readTls } from "./tls.ts";

const print = (line: string): void => void process.stdout.write(`${line}\n`);

/** Runs a server until a signal has closed it. */
export async function serve(folder: string | undefined, flags: ServeFlags): Promise<void> {
  // Until the server listens it has no players to take leave of.
  const quit = (): never => process.exit();
  for (const signal of STOP_SIGNALS) process.on(signal, quit);

  const logger = createLogger(flags.logLevel);
  const tls = await readTls(flags);
  const { options, udpPort } = await serverOptionsOf(folder, flags, logger);
  const server = createServer(options);
  try {
    const { url } = await server.listen({ port: flags.port, host: flags.host, tls });
    const closed = closeOnSignal(server, flags.drainSeconds, logger);
    for (const signal of STOP_SIGNALS) process.off(signal, quit);

    for (const resource of server.resources) print(describe(resource));
    if (udpPort !== undefined) print(`Datagrams on UDP port ${udpPort}`);
    if (flags.metricsPort !== undefined) {
      const { serveMetrics } = await import("./metrics.ts");
      const base = await serveMetrics(server, flags.metricsPort, flags.metricsHost ?? LOOPBACK);
      print(`Metrics on ${base}/metrics, health on ${base}/health`);
    }
    print(`Listening on ${url}`);
    await closed;
  } finally {
    await server.close();
    options.datagrams?.close?.();
  }
}

function describe({ name, id, data }: Resource): string {
  return `Loaded ${escapeControls(name)} (id ${id}, ${data.length} bytes)`;
}

/** A signal often comes twice, from a wrapper such as npx too, so a repeat changes nothing. */
function closeOnSignal(server: Server, drainSeconds: number, logger: Logger): Promise<void> {
  return new Promise((resolve, reject) => {
    const close = (graceMs: number): void => void server.close({ graceMs }).then(resolve, reject);
    const drain = (): void => {
      const { draining, rooms, players } = server.stats();
      if (draining) return;
      logger.info({ rooms, players, drainSeconds }, "Draining: no new rooms.");
      close(drainSeconds * 1000);
    };
    process.on("SIGINT", () => close(0));
    for (const signal of TERMINATE) process.on(signal, drain);
  });
}
