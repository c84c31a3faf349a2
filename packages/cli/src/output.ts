export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`error: ${text}\n`);
}

/** A reader that has gone, as in `rask serve | head -1`, must not end a game. */
export function outliveReaders(): void {
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
}

/** A game's module may hold timers or sockets of its own, so the process is ended once all is written. */
export async function exitWhenWritten(): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    await new Promise((resolve) => stream.write("", resolve));
  }
  process.exit();
}
