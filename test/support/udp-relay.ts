import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { createRandom } from "@rask/netsim";
import type { TestContext } from "vitest";

export type Direction = "to-server" | "to-client";

export interface UdpRelay {
  /** What the server advertises: `webrtc({ host: "127.0.0.1", publicAddress: relay.address })`. */
  readonly address: string;
  /** The server's UDP port on 127.0.0.1. Set it once the server has one. */
  serverPort: number;
  /** The share of the datagrams to drop at random, each way. */
  loss: number;
  /** The datagrams that were passed on, and those that were dropped. */
  readonly passed: Record<Direction, number>;
  readonly dropped: Record<Direction, number>;
  /** The longest datagram so far. */
  longestBytes: number;
  /** Drops all that goes one way, or both ways, in place of any earlier block. */
  block(direction?: Direction): void;
  unblock(): void;
}

/** A NAT on loopback that can drop UDP like a firewall. It ends with the test. */
export async function startUdpRelay(context: TestContext): Promise<UdpRelay> {
  const front = bound();
  const backs = new Map<string, Socket>();
  context.onTestFinished(() => [front, ...backs.values()].forEach((socket) => socket.close()));
  await once(front, "listening");

  const random = createRandom(1);
  let blocked: Direction[] = [];
  const relay: UdpRelay = {
    address: `127.0.0.1:${front.address().port}`,
    serverPort: 0,
    loss: 0,
    longestBytes: 0,
    passed: { "to-server": 0, "to-client": 0 },
    dropped: { "to-server": 0, "to-client": 0 },
    block: (direction) => void (blocked = direction ? [direction] : ["to-server", "to-client"]),
    unblock: () => void (blocked = []),
  };
  const passes = (direction: Direction, { length }: Buffer) => {
    relay.longestBytes = Math.max(relay.longestBytes, length);
    const open = !blocked.includes(direction) && random() >= relay.loss;
    (open ? relay.passed : relay.dropped)[direction]++;
    return open;
  };

  front.on("message", (datagram, { address, port }) => {
    // A browser with media permission also tries its other interfaces. Replies stay on loopback.
    if (!address.startsWith("127.")) return;
    let back = backs.get(`${address}:${port}`);
    if (!back) {
      // The server tells its clients apart by address, so each needs a socket of its own.
      back = bound().on("message", (reply) => {
        if (passes("to-client", reply)) front.send(reply, port, address);
      });
      backs.set(`${address}:${port}`, back);
    }
    if (passes("to-server", datagram)) back.send(datagram, relay.serverPort, "127.0.0.1");
  });
  return relay;
}

function bound(): Socket {
  // Windows reports a datagram that found no listener as an error of the sending socket.
  return createSocket("udp4")
    .on("error", () => {})
    .bind(0, "127.0.0.1");
}
