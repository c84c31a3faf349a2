import { setTimeout as sleep } from "node:timers/promises";
import { repeat } from "./setup.ts";

/** Real players do not send in step, so ours are spread over this many moments of a tick. */
const PHASES = 16;
const PATIENCE_MS = 30_000;

/** Lets each player act once a tick. Returns what stops it. */
export function spreadOverTick<Player>(
  players: readonly Player[],
  tickMs: number,
  act: (player: Player) => void,
): () => void {
  const phases = Math.min(PHASES, players.length);
  let phase = 0;
  return repeat(tickMs / phases, () => {
    for (let index = phase; index < players.length; index += phases) act(players[index]!);
    phase = (phase + 1) % phases;
  });
}

export async function until(what: string, condition: () => boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Not every client got ${what}.`);
    await sleep(50);
  }
}
