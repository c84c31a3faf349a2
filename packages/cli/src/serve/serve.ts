import { createServer, type Logger, type Server } from "@rask/server";
import { print } from "../output.ts";
import { STOP_SIGNALS, TERMINATE } from "../signals.ts";
import type { ServeFlags } from "./flags.ts";
import { createLogger } from "./log.ts";
import { openSidePorts } from "./side-ports.ts";
import { datagramsOf, optionsOfModule, serverOptionsOf } from "./server-options.ts";
import { readTls } from "./tls.ts";

/** Runs a server until a signal has closed it. */
export async function serve(folder: string | undefined, flags: ServeFlags): Promise<void> {
  // Until the server listens it has no players to take leave of.
  const quit = (): never => process.exit();
  for (const signal of STOP_SIGNALS) process.on(signal, quit);

  const logger = createLogger(flags.logLevel);
  const tls = await readTls(flags);
  const options = await serverOptionsOf(await optionsOfModule(flags.game), folder, flags, logger);
  const lanes = await datagramsOf(flags, logger);
  const datagrams = lanes ?? options.datagrams;
  const server = createServer({ ...options, datagrams });
  try {
    const { url } = await server.listen({ port: flags.port, host: flags.host, tls });
    const closed = closeOnSignal(server, flags.drainSeconds, logger);
    for (const signal of STOP_SIGNALS) process.off(signal, quit);

    const { lines } = await openSidePorts(server, flags, lanes?.port);
    [...lines, `Listening on ${url}`].forEach(print);
    await closed;
  } finally {
    await server.close();
    datagrams?.close?.();
  }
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
