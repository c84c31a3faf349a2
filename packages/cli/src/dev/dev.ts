import { relative, resolve } from "node:path";
import { CommandError } from "../command-error.ts";
import { checkGameFile } from "../game-module.ts";
import { print, printError } from "../output.ts";
import type { ServeFlags } from "../serve/flags.ts";
import { STOP_SIGNALS } from "../signals.ts";
import { GamePort } from "./game-port.ts";
import { Reloader } from "./reloader.ts";
import { SourceWatcher } from "./source-watcher.ts";

/** For what no watched file mends, such as a missing module or a broken asset. */
const RETRY_MS = 1500;

/** Runs a server, and replaces it at each save of its rules, until a signal comes. */
export async function dev(folder: string | undefined, given: ServeFlags): Promise<void> {
  const { game, port, inspectorPort = port && (port + 1) % 65_536 } = given;
  const flags = { ...given, inspectorPort };
  if (game !== undefined) await checkGameFile(game);

  const watcher = new SourceWatcher((file) => void reload(relative(".", file)));
  const reloader = new Reloader(
    { folder, flags },
    {
      imported: (file) => watcher.add(file),
      crashed: () => printError("The server has ended. Save a file to start it again."),
    },
  );
  const gamePort = new GamePort(() => reloader.running);
  const url = await gamePort.open(flags);
  const stopped = new Promise((stop) => STOP_SIGNALS.forEach((signal) => process.on(signal, stop)));
  let hasOpened = false;
  let shownFailure: string | undefined;
  let retry: NodeJS.Timeout | undefined;

  async function reload(saved?: string, isRetry: boolean = false): Promise<void> {
    const startedAt = performance.now();
    clearTimeout(retry);
    if (!isRetry) gamePort.hold();
    const outcome = await reloader.reload();
    if (!outcome) return;
    gamePort.release();
    if (outcome.type === "opened") {
      if (hasOpened) print(`Reloaded ${saved} in ${Math.round(performance.now() - startedAt)} ms`);
      else [...outcome.lines, `Listening on ${url}`].forEach(print);
      hasOpened = true;
      return;
    }

    const { cause, message } = outcome;
    if (saved === undefined && (cause === "port" || cause === "other"))
      throw new CommandError(message);
    const next = reloader.running
      ? "The game goes on with the rules before."
      : "Waiting for a save.";
    if (!isRetry || message !== shownFailure) printError(`${message}\n${next}`);
    shownFailure = message;
    if (cause !== "rules") retry = setTimeout(reload, RETRY_MS, saved ?? game, true);
  }

  try {
    if (game !== undefined) watcher.add(resolve(game));
    await Promise.race([stopped, reload().then(() => stopped)]);
  } finally {
    clearTimeout(retry);
    watcher.close();
    await reloader.stop();
  }
}
