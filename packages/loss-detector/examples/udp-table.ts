// Keeps a copy of a changing table over UDP that loses 30% of its packets each way. No packet is
// ever sent twice: a loss marks its cells as unsent, and they go out with their newest values.
import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { SinglePeer } from "@rask/loss-detector";
import { type Clock, createLink, createRandom, type Link } from "@rask/netsim";

const CELLS = 64;
const CELL_BYTES = 5; // u8 index, u32 value
const TICK_MS = 5;
const CHANGING_TICKS = 100;
const GIVE_UP_MS = 30_000;

const clock: Clock = {
  now: () => performance.now(),
  schedule(delayMs, callback) {
    const timer = setTimeout(callback, delayMs);
    return () => clearTimeout(timer);
  },
};

async function openSocket(): Promise<Socket> {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  return socket;
}

function lossyLink(from: Socket, to: Socket, seed: number): Link {
  return createLink({ clock, seed, loss: 0.3, delayMs: 5, jitterMs: 5 }, (packet) =>
    from.send(packet, to.address().port, "127.0.0.1"),
  );
}

const ownerSocket = await openSocket();
const mirrorSocket = await openSocket();
const toMirror = lossyLink(ownerSocket, mirrorSocket, 1);
const toOwner = lossyLink(mirrorSocket, ownerSocket, 2);

// The owner. A packet's tag is the list of the cells in it.
const table = new Uint32Array(CELLS);
const unsent = new Set<number>();
const lastCarrier = new Map<number, number[]>();
const owner = new SinglePeer<number[]>({
  now: clock.now,
  sendAck: (packet) => toMirror.send(packet),
  onLost(cells) {
    // A cell that a later packet carried is that packet's concern.
    for (const cell of cells) if (lastCarrier.get(cell) === cells) unsent.add(cell);
  },
  onRestart: () => table.forEach((_, cell) => unsent.add(cell)),
});
ownerSocket.on("message", (packet) => owner.unwrap(packet));

function sendUnsent(): void {
  const cells = [...unsent];
  unsent.clear();
  const payload = Buffer.alloc(cells.length * CELL_BYTES);
  cells.forEach((cell, index) => {
    payload.writeUInt8(cell, index * CELL_BYTES);
    payload.writeUInt32LE(table[cell]!, index * CELL_BYTES + 1);
    lastCarrier.set(cell, cells);
  });
  toMirror.send(owner.wrap(payload, cells));
}

// The mirror. `unwrap` refuses a packet that was overtaken, so no cell goes back in time.
const copy = new Uint32Array(CELLS);
const mirror = new SinglePeer<never>({
  now: clock.now,
  sendAck: (packet) => toOwner.send(packet),
  onLost() {},
});
mirrorSocket.on("message", (packet) => {
  const payload = mirror.unwrap(packet);
  if (!payload) return;
  const view = new DataView(payload.buffer, payload.byteOffset, payload.length);
  for (let offset = 0; offset + CELL_BYTES <= payload.length; offset += CELL_BYTES) {
    copy[view.getUint8(offset)] = view.getUint32(offset + 1, true);
  }
});

const random = createRandom(3);
const giveUpMs = clock.now() + GIVE_UP_MS;
for (let tick = 1; clock.now() < giveUpMs; tick++) {
  if (tick <= CHANGING_TICKS) {
    const cell = Math.floor(random() * CELLS);
    table[cell] = tick;
    unsent.add(cell);
  }
  owner.update();
  mirror.update();
  if (unsent.size > 0) sendUnsent();
  else if (owner.getStats().inFlight === 0) break;
  await new Promise<void>((resolve) => clock.schedule(TICK_MS, resolve));
}
for (const part of [toMirror, toOwner, ownerSocket, mirrorSocket]) part.close();

const matching = table.filter((value, cell) => copy[cell] === value).length;
const { acked, lost } = owner.getStats();
console.log(`${acked} packets arrived and ${lost} were lost. ${matching} of ${CELLS} cells match.`);
if (matching < CELLS) process.exitCode = 1;
