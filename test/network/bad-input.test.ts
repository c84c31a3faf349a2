import { CREDIT, REQUEST } from "@rask/connection/internal-client";
import { encode } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { plainClient } from "../support/real-game.ts";
import { closedWith, hello, packet, rawClient, roomWithMate } from "./support.ts";

const bytes = (...values) => Uint8Array.from(values);
const extension = (extOpcode, payload = bytes()) => encode({ opcode: 255, extOpcode, payload });
const state = (opcode, x = 0) => {
  const message = Buffer.alloc(16);
  message[0] = opcode;
  message.writeFloatLE(x, 4);
  return message;
};
/** Bytes that go on the socket as they are, as frames. */
const frames = (...values) => ({ frames: bytes(...values) });
const MASK = [0, 0, 0, 0];
const TINY_FRAGMENTS = Array.from({ length: 2000 }, (_, at) => [at ? 0 : 2, 0x81, ...MASK, 0]);
const packetWithX = (bits) =>
  packet(1, (writer) => {
    writer.uint(0b11, 2);
    // The count of jumps, then status, x, y and the corrections, then no inputs and no events.
    writer.uint(0, 4);
    for (const word of [0, bits, 0]) writer.uint(word, 32);
    writer.varUint(0);
    writer.uint(0, 2);
  });

const ANY_CLIENT = [
  ["an empty message", bytes(), 4001],
  ["text", "hello", 4001, "binary"],
  ["an unknown opcode", bytes(77, 0, 0, 0), 4001],
  ["a short state", state(128).subarray(0, 15), 4001],
  ["a long state", bytes(...state(128), 0), 4001],
  ["the server's state", state(11), 4001, "Only a server"],
  ["a resource", state(10), 4001, "Only a server"],
  ["a position of NaN", state(128, NaN), 4001],
  ["a position of Infinity", state(128, Infinity), 4001],
  ["an oversized message", new Uint8Array(65_537), 1009, "maxMessageBytes (65536)"],
  ["a frame that promises 4 GiB", frames(0x82, 0xff, 0, 0, 0, 1, 0, 0, 0, 0), 1009, "maxMessage"],
  ["an unmasked frame", frames(0x82, 1, 0), 1002, "malformed"],
  ["an oversized ping", frames(0x89, 0xfe, 0, 200), 1002, "malformed"],
  ["endless tiny fragments", frames(...TINY_FRAGMENTS.flat()), 1008, "malformed"],
];
const CASES = {
  plain: [...ANY_CLIENT, ["an extension", extension(1), 4001, "opcode 128"]],
  newcomer: [
    ...ANY_CLIENT,
    ["a packet", packet(1, () => {}), 4001, "HELLO"],
    ["half a HELLO", hello().subarray(0, 12), 4001],
    ["parameters that the game lacks", hello({ params: bytes(1) }), 4001, "parameters"],
    ["a match that is no object", hello({ match: "[".repeat(30_000) }), 4001, "Metadata"],
    ["an unknown purpose", hello({ purpose: 99 }), 4010],
    ["a room of accents", hello({ purpose: 1, room: "\u0301\u0316".repeat(16_000) }), 4012, "max"],
  ],
  native: [
    ...ANY_CLIENT,
    ["a second HELLO", hello(), 4001, "second HELLO"],
    ["a WELCOME", extension(3), 4001, "may not send"],
    ["half a loss header", extension(1, bytes(1, 0, 0)), 4001],
    ["an oversized packet", extension(1, new Uint8Array(1101)), 4001, "1100"],
    ["a packet with NaN", packetWithX(0x7fc00000), 4001, "player.x"],
    ["a credit without a number", extension(CREDIT.extOpcode), 4001],
    ["a request whose count lies", extension(REQUEST.extOpcode, bytes(255, 255, 127)), 4001],
  ],
};
const OPEN = {
  plain: plainClient,
  newcomer: (context, url) => plainClient(context, url, ["rask.1"]),
  native: rawClient,
};

test.for(Object.keys(CASES))("bad input from a %s closes only that one", async (kind, context) => {
  const { url, room, server, expectPlaysOn } = await roomWithMate(context);
  for (const [what, input, code, reason] of CASES[kind]) {
    const { socket, closed } = await OPEN[kind](context, url);
    if (input.frames) socket._socket.write(input.frames);
    else socket.send(input);
    expect.soft(await closed, what).toEqual(closedWith(code, reason));
    expect.soft((await closed).reason, what).not.toBe("");
  }
  expect(room.players.size).toBe(1);
  expect(server.stats().refusals.MESSAGE_TOO_LARGE).toBe(2);
  await expectPlaysOn();
});

test("an extension that the server lacks is ignored", async (context) => {
  const { url, room } = await roomWithMate(context);
  const { socket, welcome } = await rawClient(context, url);
  socket.send(extension(4242, bytes(1, 2, 3)));
  socket.send(packetWithX(0x3f800000));
  await expect.poll(() => room.players.get(welcome.player).state?.x).toBe(1);
});

test.for([
  ["%ff", "UTF-8"],
  ["a%00b", "printable"],
  ["x".repeat(65), "maxRoomNameLength (64)"],
  [`${"/".repeat(16_000)}a`, "maxRoomNameLength (64)"],
])("bad room name %# is refused", async ([path, reason], context) => {
  const { port } = await roomWithMate(context);
  const client = await plainClient(context, `ws://127.0.0.1:${port}/${path}`);
  expect(await client.closed).toEqual(closedWith(4012, reason));
});

test("a name is measured in its normal form", async (context) => {
  const { port, server } = await roomWithMate(context);
  await plainClient(context, `ws://127.0.0.1:${port}/${"ᾂ".repeat(64).normalize("NFD")}`);
  await expect.poll(() => server.rooms.has("ᾂ".repeat(64))).toBe(true);
});
