import { BothWays } from "./both-ways.ts";
import type { Clock } from "./clock.ts";
import type { Conditions } from "./conditions.ts";

// Rask's datagram transport, by shape, so that this package depends on nothing.
interface DatagramTransport {
  open(host: LaneHost): Lane;
  close?(): void;
}

interface LaneHost {
  readonly controlsCongestion?: boolean;
  signal(text: string): void;
  ready(): void;
  receive(packet: Uint8Array): void;
  closed(): void;
}

interface Lane {
  signal(text: string): void;
  send(packet: Uint8Array): void;
  isFull?(): boolean;
  close(): void;
}

export interface SimulatedTransport extends DatagramTransport {
  /** Changes the conditions of open and future lanes, in one direction or both. */
  set(changes: Conditions, direction?: "outgoing" | "incoming"): void;
  close(): void;
}

/** Puts a link in each direction of every lane, so wrapping one end is enough. */
export function simulateTransport(
  transport: DatagramTransport,
  options: Conditions & { clock: Clock; seed?: number },
): SimulatedTransport {
  const path = new BothWays(options);

  return {
    open(host) {
      const pair = path.open(
        false,
        (packet) => lane.send(packet),
        (packet) => host.receive(packet),
      );
      let lane: Lane;
      try {
        lane = transport.open({
          controlsCongestion: host.controlsCongestion,
          signal: (text) => host.signal(text),
          ready: () => host.ready(),
          receive: (packet) => pair.incoming.send(packet),
          closed() {
            path.close(pair);
            host.closed();
          },
        });
      } catch (error) {
        path.close(pair);
        throw error;
      }
      return {
        signal: (text) => lane.signal(text),
        send: (packet) => pair.outgoing.send(packet),
        isFull: () => lane.isFull?.() ?? false,
        close() {
          path.close(pair);
          lane.close();
        },
      };
    },

    set: (changes, direction) => path.set(changes, direction),

    close() {
      for (const pair of path.pairs) path.close(pair);
      transport.close?.();
    },
  };
}
