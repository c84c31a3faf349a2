import { createRandom } from "@rask/netsim";
import type { LossyNetwork } from "./lossy-network.ts";

export interface Bursts {
  /** The share of the time in which nothing gets through. */
  readonly percent: number;
  readonly meanMs: number;
}

/**
 * Takes all networks down and up together, for spells of random length, as a fading radio does. A
 * model that counts packets would spread one burst over all players of a link. Returns what stops it.
 */
export function startBursts(networks: LossyNetwork[], bursts: Bursts, seed: number): () => void {
  const random = createRandom(seed);
  const upMs = (bursts.meanMs * (100 - bursts.percent)) / bursts.percent;
  let timer: NodeJS.Timeout;
  function set(isDown: boolean): void {
    for (const network of networks) network.isDown = isDown;
    const spellMs = -Math.log(1 - random()) * (isDown ? bursts.meanMs : upMs);
    timer = setTimeout(() => set(!isDown), spellMs);
  }
  set(false);
  return () => {
    clearTimeout(timer);
    for (const network of networks) network.isDown = false;
  };
}
