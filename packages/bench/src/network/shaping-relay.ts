import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

const SEGMENT_BYTES = 1460;

export interface Shape {
  readonly bitsPerSecond: number;
  readonly roundTripMs: number;
}

export interface Relay {
  readonly port: number;
  close(): void;
}

/** The queue has no limit, like a bloated router's: whatever a sender overfills becomes delay. */
function forward(from: Socket, to: Socket, { bitsPerSecond, roundTripMs }: Shape): void {
  const queue: { dueAt: number; bytes: Buffer }[] = [];
  let freeAt = 0;

  function deliver(): void {
    const nowMs = performance.now();
    const waiting = queue.findIndex(({ dueAt }) => dueAt > nowMs);
    const due = queue.splice(0, waiting < 0 ? queue.length : waiting);
    if (to.destroyed) return;
    if (due.length > 0) to.write(Buffer.concat(due.map(({ bytes }) => bytes)));
    if (queue.length > 0) setTimeout(deliver, queue[0]!.dueAt - nowMs);
  }

  from.on("data", (chunk: Buffer) => {
    if (queue.length === 0) setTimeout(deliver, roundTripMs / 2);
    freeAt = Math.max(freeAt, performance.now());
    for (let at = 0; at < chunk.length; at += SEGMENT_BYTES) {
      const bytes = chunk.subarray(at, at + SEGMENT_BYTES);
      freeAt += (8000 * bytes.length) / bitsPerSecond;
      queue.push({ dueAt: freeAt + roundTripMs / 2, bytes });
    }
  });
  from.on("error", () => to.destroy()).on("close", () => to.destroy());
}

/** A slow link to a port on loopback. It loses nothing, so it can stand above TCP. */
export async function startRelay(targetPort: number, shape: Shape): Promise<Relay> {
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port: targetPort, noDelay: true });
    forward(near, far, shape);
    forward(far, near, shape);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, close: () => server.close() };
}
