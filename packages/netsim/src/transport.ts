import { checkClock, type Clock } from "./clock.ts";
import { type Conditions, IDEAL, withChanges } from "./conditions.ts";
import { createLink, type Link } from "./link.ts";
import { createRandom } from "./random.ts";

// Rask's datagram transport, by shape, so that this package depends on nothing.
interface DatagramTransport {
  open(host: LaneHost): Lane;
  close?(): void;
}

interface LaneHost {
  signal(text: string): void;
  ready(): void;
  receive(packet: Uint8Array): void;
  closed(): void;
}

interface Lane {
  signal(text: string): void;
  send(packet: Uint8Array): void;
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
  checkClock(options?.clock);
  const { clock, seed = 1, ...initial } = options;
  const random = createRandom(seed);
  const both = withChanges(IDEAL, initial);
  const conditions = { outgoing: both, incoming: both };
  const pairs = new Set<{ outgoing: Link; incoming: Link }>();

  const link = (from: Conditions, deliver: (packet: Uint8Array) => void): Link =>
    createLink({ clock, seed: random() * 2 ** 32, ...from }, deliver);

  const cut = (pair: { outgoing: Link; incoming: Link }): void => {
    pair.outgoing.close();
    pair.incoming.close();
    pairs.delete(pair);
  };

  return {
    open(host) {
      const pair = {
        outgoing: link(conditions.outgoing, (packet) => lane.send(packet)),
        incoming: link(conditions.incoming, (packet) => host.receive(packet)),
      };
      pairs.add(pair);
      let lane: Lane;
      try {
        lane = transport.open({
          signal: (text) => host.signal(text),
          ready: () => host.ready(),
          receive: (packet) => pair.incoming.send(packet),
          closed() {
            cut(pair);
            host.closed();
          },
        });
      } catch (error) {
        cut(pair);
        throw error;
      }
      return {
        signal: (text) => lane.signal(text),
        send: (packet) => pair.outgoing.send(packet),
        close() {
          cut(pair);
          lane.close();
        },
      };
    },

    set(changes, direction) {
      for (const way of direction ? [direction] : (["outgoing", "incoming"] as const)) {
        conditions[way] = withChanges(conditions[way], changes);
        for (const pair of pairs) pair[way].set(changes);
      }
    },

    close() {
      pairs.forEach(cut);
      transport.close?.();
    },
  };
}
