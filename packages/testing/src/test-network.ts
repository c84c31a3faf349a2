import type { DatagramTransport } from "@rask/client";
import {
  type Clock,
  type Conditions,
  presets,
  type SimulatedTransport,
  type SimulatedWebSocket,
  simulateTransport,
  simulateWebSocket,
} from "@rask/netsim";
import type { SocketLike } from "@rask/server";
import { memorySocket } from "./memory-socket.ts";
import { TestError } from "./test-error.ts";

/** A preset's name, or netsim's conditions. They hold in each direction. */
export type Network = keyof typeof presets | Conditions;

/** One client's way to the server. It lasts across resumes. */
export interface TestNetwork {
  /** While true, no new WebSocket gets through. Set it and `cut` to keep a player away. */
  offline: boolean;
  /** Changes the conditions of both lanes from now on. */
  set(network: Network): void;
  /** Each lane by itself, as the client sees it. */
  readonly websocket: SimulatedWebSocket;
  readonly datagrams: SimulatedTransport;
}

export interface NetworkParts {
  readonly clock: Clock;
  /** Each call gives another seed. */
  readonly nextSeed: () => number;
  readonly lanes: DatagramTransport;
  /** Whether a server runs. Default: always. */
  readonly isUp?: () => boolean;
  readonly accept: (socket: SocketLike, path: string) => void;
}

export function createNetwork(
  parts: NetworkParts,
  network: Network,
  datagramNetwork: Network = network,
): TestNetwork {
  const { clock, nextSeed, lanes, isUp = () => true, accept } = parts;
  const Socket = memorySocket(clock, () => !created.offline && isUp(), accept);
  const created: TestNetwork = {
    offline: false,
    websocket: simulateWebSocket(Socket, { ...conditionsOf(network), clock, seed: nextSeed() }),
    datagrams: simulateTransport(lanes, {
      ...conditionsOf(datagramNetwork),
      clock,
      seed: nextSeed(),
    }),
    set(changed) {
      for (const lane of [created.websocket, created.datagrams]) lane.set(conditionsOf(changed));
    },
  };
  return created;
}

export function conditionsOf(network: Network): Conditions {
  if (typeof network !== "string") return network;
  if (Object.hasOwn(presets, network)) return presets[network];
  const known = Object.keys(presets).join(", ");
  throw new TestError(
    "INVALID_ARGUMENT",
    `"${network}" is no network. Use ${known}, or conditions.`,
  );
}
