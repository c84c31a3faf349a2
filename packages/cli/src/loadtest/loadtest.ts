import type { ConnectOptions, Game } from "@rask/client";
import { CommandError } from "../command-error.ts";
import { importGameModule, isPlainObject } from "../game-module.ts";
import { print } from "../output.ts";
import { STOP_SIGNALS } from "../signals.ts";
import { describeProgress, describeReport } from "./report.ts";
import { Swarm } from "./swarm.ts";

export interface LoadtestFlags {
  clients: number;
  seconds: number;
  game?: string;
  token?: string;
  datagrams?: true;
  json?: true;
}

const PROGRESS_MS = 1000;

/** Prints progress on stderr and the report on stdout. True if every bot joined and stayed. */
export async function loadtest(url: string, flags: LoadtestFlags): Promise<boolean> {
  const options: ConnectOptions = {
    ...(flags.game === undefined ? {} : await optionsOfModule(flags.game)),
    token: flags.token,
    datagrams: flags.datagrams && (await import("@rask/webrtc/client")).webrtc(),
  };
  const swarm = new Swarm(url, flags.clients, options);
  const progress = setInterval(() => {
    process.stderr.write(`${describeProgress(swarm.report(), flags.seconds)}\n`);
  }, PROGRESS_MS);
  await new Promise((end) => {
    setTimeout(end, flags.seconds * 1000);
    for (const signal of STOP_SIGNALS) process.on(signal, end);
    void swarm.allFailed.then(end);
  });
  clearInterval(progress);

  const report = swarm.report();
  await swarm.close();
  options.datagrams?.close?.();
  print(describeReport(report, flags.json === true));
  return report.playing === flags.clients;
}

/** A server's module also tells which codec and detector its clients need. */
async function optionsOfModule(file: string): Promise<ConnectOptions> {
  const exports = await importGameModule(file);
  const server = isPlainObject(exports.default) ? exports.default : {};
  const game = server.game ?? exports.game;
  if (!game && !exports.default) {
    throw new CommandError(`--game: ${file} must export \`game\`, or createServer's options.`);
  }
  const { codec, createLossDetector } = server as ConnectOptions;
  return { game: game as Game | undefined, codec, createLossDetector };
}
