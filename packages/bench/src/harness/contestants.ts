import type { Settings } from "./settings.ts";
import { BENCH_HOME, type Launch } from "./worker.ts";

export interface Contestant {
  readonly name: string;
  /** Names its two scripts in `workers/`. */
  readonly library: "rask" | "colyseus" | "socket-io" | "ws";
  readonly datagrams?: boolean;
  readonly launch?: Launch;
}

export const RASK: Contestant = { name: "Rask", library: "rask" };
export const RASK_WEBSOCKET: Contestant = { ...RASK, name: "Rask, WebSocket" };
export const RASK_DATAGRAMS: Contestant = { ...RASK, name: "Rask, datagrams", datagrams: true };
export const COLYSEUS: Contestant = { name: "Colyseus 0.17", library: "colyseus" };
export const SOCKET_IO: Contestant = { name: "Socket.IO", library: "socket-io" };
export const BARE_WS: Contestant = { name: "bare ws", library: "ws" };

export const COLYSEUS_18_HOME = new URL("colyseus-0.18/", BENCH_HOME);

/** Rask as the checkout of `--against` has built it, on both lanes. */
export function otherRasks({ otherHome: home }: Settings): Contestant[] {
  if (!home) return [];
  return [RASK_DATAGRAMS, RASK_WEBSOCKET].map((rask) => ({
    ...rask,
    name: `${rask.name}, other`,
    launch: { home },
  }));
}

/** Those whose figures are compared with each other. They run on the same Node. */
export type Heat = Readonly<Record<"rask" | "colyseus" | "floor", Contestant>>;

export function heatsOf({ node22: node }: Settings): Heat[] {
  const first = { rask: RASK, colyseus: COLYSEUS, floor: BARE_WS };
  if (!node) return [first];
  const colyseus = { ...COLYSEUS, name: "Colyseus 0.18", launch: { node, home: COLYSEUS_18_HOME } };
  if (node === process.execPath) return [first, { ...first, colyseus }];
  const moved = (contestant: Contestant): Contestant => ({
    ...contestant,
    name: `${contestant.name}, Node 22`,
    launch: { node },
  });
  return [first, { rask: moved(RASK), colyseus, floor: moved(BARE_WS) }];
}

/** Without repeats, and without those that `--only` leaves out. */
export function chosen(contestants: Contestant[], { only }: Settings): Contestant[] {
  return [...new Set(contestants)].filter(
    ({ library }) => only.length === 0 || only.includes(library),
  );
}
