import type { ConnectOptions, DatagramTransport, WebSocketLike } from "@rask/client";
import type { Clock } from "@rask/netsim";
import type { SocketLike } from "@rask/server";
// The test server's own parts, since it has no place for a meter.
import { MemoryLanes } from "../../../../testing/src/memory-lanes.ts";
import { createNetwork } from "../../../../testing/src/test-network.ts";
import type { Meter, Path } from "./meter.ts";

function metered(
  transport: DatagramTransport,
  count: (packet: Uint8Array) => void,
  around: (receive: () => void) => void,
): DatagramTransport {
  return {
    open(host) {
      const lane = transport.open({
        signal: (text) => host.signal(text),
        ready: () => host.ready(),
        closed: () => host.closed(),
        receive: (packet) => around(() => host.receive(packet)),
      });
      return { ...lane, send: (packet) => (count(packet), lane.send(packet)) };
    },
  };
}

/** Simulated links that count each message where it is sent, so lost ones and copies too. */
export class MeteredNetwork {
  readonly serverLanes: DatagramTransport;
  readonly #lanes = new MemoryLanes();
  readonly #clock: Clock;
  readonly #path: Path;
  readonly #meter: Meter;
  #seed: number = 0;

  constructor(clock: Clock, path: Path, meter: Meter) {
    this.#clock = clock;
    this.#path = path;
    this.#meter = meter;
    const count = (packet: Uint8Array): void => meter.down(packet);
    this.serverLanes = metered(this.#lanes.server, count, (receive) => receive());
  }

  /** The options that lead one more client to `accept`. */
  route(
    accept: (socket: SocketLike, path: string) => void,
  ): Pick<ConnectOptions, "WebSocket" | "datagrams"> {
    const meter = this.#meter;
    const { lane, roundTripMs, loss } = this.#path;
    const delayMs = roundTripMs / 2;
    const { websocket, datagrams } = createNetwork(
      {
        clock: this.#clock,
        nextSeed: () => ++this.#seed,
        lanes: this.#lanes.client,
        accept(socket, path) {
          const { send } = socket;
          socket.send = (bytes) => (meter.down(bytes), send(bytes));
          accept(socket, path);
        },
      },
      { delayMs },
      { delayMs, loss },
    );

    class MeteredSocket extends websocket {
      constructor(url: string, protocols: string[]) {
        super(url, protocols);
        let listener: WebSocketLike["onmessage"];
        const timed = (event: never): void => meter.decoding(() => listener?.(event));
        Object.defineProperty(this, "onmessage", {
          get: () => timed,
          set: (given) => (listener = given),
        });
      }

      override send(bytes: Uint8Array): void {
        meter.up(bytes);
        super.send(bytes);
      }
    }

    const lanes = metered(
      datagrams,
      (packet) => meter.up(packet),
      (receive) => meter.decoding(receive),
    );
    return { WebSocket: MeteredSocket, datagrams: lane === "datagram" ? lanes : undefined };
  }
}
