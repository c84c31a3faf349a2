// What the tests of the network edge share: a small game, a client without manners, and a relay.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { HELLO, knownExtensions, WELCOME, Wire } from "@rask/connection/internal-client";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/replication";
import { Schema } from "@rask/replication/internal-client";
import { expect } from "vitest";
import { join, plainClient, serve } from "../support/real-game.ts";

export const game = defineGame({
  state: { score: field.uint(16) },
  entities: { coin: { x: field.float32(), label: field.string({ maxBytes: 200 }) } },
  events: {
    count: { n: field.uint(32) },
    chat: { text: field.string({ maxBytes: 60_000 }) },
    found: { coin: field.ref() },
  },
  input: { jump: field.bool() },
});

export const wire = new Wire(codec, codec.BitReader, codec.BitWriter);
export const upTo = (length) => Array.from({ length }, (_, index) => index);
export const coded = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });
export const closedWith = (code, text = "") => ({ code, reason: expect.stringContaining(text) });
export const closeOf = (client) => new Promise((resolve) => client.on("close", resolve));
export const packed = (control, value) => codec.encode(wire.pack(control, value));

/** A short WebSocket frame from a client. A mask of zeros leaves the bytes as they are. */
export const maskedFrame = (head, bytes) =>
  Buffer.from([head, 0x80 | bytes.length, 0, 0, 0, 0, ...bytes]);

/** The numbers of the `count` events that a client or a room gets. */
export function counted(listener) {
  const numbers = [];
  listener.onEvent("count", ({ n }) => numbers.push(n));
  return numbers;
}

export const hello = (changes = {}) =>
  packed(HELLO, {
    knows: knownExtensions(true),
    purpose: 0,
    fingerprint: new Schema(game).fingerprint,
    token: "",
    params: new Uint8Array(),
    match: "",
    room: "",
    secret: "",
    received: 0,
    attempt: 0,
    ...changes,
  });

/** A native client that gets a seat, and then does only what the test makes it do. */
export async function rawClient(context, url) {
  const client = await plainClient(context, url, ["rask.1"]);
  client.socket.send(hello());
  await expect.poll(() => client.messages.length).toBeGreaterThan(0);
  const [welcome] = wire.unpack(WELCOME, codec.decode(client.messages[0]).payload);
  return { ...client, welcome };
}

/** A tracked packet that acknowledges nothing. */
export function packet(sequence, writeBody) {
  const writer = new codec.BitWriter();
  writer.uint(sequence, 16);
  for (let at = 0; at < 7; at++) writer.uint(0, 8);
  writeBody(writer);
  return codec.encode({ opcode: 255, extOpcode: 1, payload: writer.finish() });
}

/** A room with one well-behaved player, who must not notice what the others do. */
export async function roomWithMate(context, options = {}) {
  const errors = [];
  const leaves = [];
  const served = await serve(context, {
    game,
    plainClients: true,
    roomCapacity: 1000,
    onError: (error) => errors.push(error),
    ...options,
  });
  const url = `${served.url}/arena`;
  const mate = await join(context, url, { game });
  const room = served.server.rooms.get("arena");
  room.on("leave", (_, cause) => leaves.push(cause));
  mate.on("reconnecting", (error) => errors.push(error));
  async function expectPlaysOn() {
    const score = ++room.state.score;
    mate.setState({ x: score, y: 0, status: 0 });
    await expect.poll(() => mate.state.score).toBe(score);
    await expect.poll(() => room.players.get(mate.id).state?.x).toBe(score);
    expect(errors).toEqual([]);
  }
  return { ...served, url, mate, room, leaves, expectPlaysOn };
}

/** A TCP relay that can break its connections, or pass the server's bytes on slowly. */
export async function startTcpRelay(context, port, { bytesPer10Ms = Infinity } = {}) {
  const pairs = [];
  const relay = {
    bytesDown: 0,
    cut: () => pairs.splice(0).forEach((pair) => pair.forEach((end) => end.destroy())),
    /** The client's end breaks, and the server's end is left looking alive. */
    cutClientEnd: () => pairs.at(-1)[0].unpipe().destroy(),
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    pairs.push([near.on("error", () => {}), far.on("error", () => {})]);
    near.pipe(far);
    let waiting = Buffer.alloc(0);
    const pass = () => {
      const bytes = waiting.subarray(0, bytesPer10Ms);
      waiting = waiting.subarray(bytes.length);
      relay.bytesDown += bytes.length;
      if (bytes.length > 0) near.write(bytes);
      else if (far.destroyed) near.end();
    };
    far.on("data", (bytes) => {
      waiting = Buffer.concat([waiting, bytes]);
      if (bytesPer10Ms === Infinity) pass();
    });
    const timer = setInterval(pass, 10);
    near.on("close", () => clearInterval(timer));
  });
  context.onTestFinished(() => (relay.cut(), void server.close()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, { url: `ws://127.0.0.1:${server.address().port}` });
}

/** A codec that reads one kind of message as if its sender had sent other fields. */
export const rewriting = (control, change) => ({
  ...codec,
  decode(bytes) {
    const message = codec.decode(bytes);
    if (message.extOpcode !== control.extOpcode) return message;
    return wire.pack(control, change(wire.unpack(control, message.payload)[0]));
  },
});
