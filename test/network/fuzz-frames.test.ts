// Below the messages: damaged HTTP requests, WebSocket frames and plain traffic, on real sockets.
import { once } from "node:events";
import { connect } from "node:net";
import { createRandom } from "@rask/netsim";
import * as codec from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { png } from "../../packages/resource-formats/test/fixtures.ts";
import { join, serve } from "../support/real-game.ts";
import { hello, maskedFrame, packet, roomWithMate, upTo } from "./support.ts";

const request = (protocols) =>
  Buffer.from(
    [
      "GET /%61rena?x HTTP/1.1",
      "Host: localhost",
      "Connection: Upgrade",
      "Upgrade: websocket",
      "Sec-WebSocket-Version: 13",
      `Sec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}`,
      `Sec-WebSocket-Protocol: ${protocols}`,
      "X-Forwarded-For: [2001:db8::1]:1\r\n\r\n",
    ].join("\r\n"),
  );
const STATE = codec.encode({ opcode: 128, x: 1e38, y: -1e38, status: 1 });
const CLOSE = maskedFrame(0x88, [3, 232, 65]);
const VISITS = [
  [
    request("tuesday, Token-a"),
    maskedFrame(0x82, STATE),
    maskedFrame(0x02, STATE.subarray(0, 3)),
    maskedFrame(0x89, [1]),
    maskedFrame(0x80, STATE.subarray(3)),
    CLOSE,
  ],
  [
    request("rask.1"),
    maskedFrame(0x82, hello()),
    maskedFrame(
      0x82,
      packet(1, () => {}),
    ),
    CLOSE,
  ],
];

function damaged(bytes, random) {
  const copy = Uint8Array.from(bytes);
  const at = Math.floor(random() * copy.length);
  if (random() < 0.2) return copy.subarray(0, at);
  return copy.fill(random() < 0.5 ? copy[at] ^ (1 << (random() * 8)) : random() * 256, at, at + 1);
}

test("damaged requests and frames leave nothing behind, and the room plays on", async (context) => {
  const random = createRandom(1);
  const options = { trustProxy: true, limits: { resumeMs: 0 } };
  const { port, server, expectPlaysOn } = await roomWithMate(context, options);
  for (const at of upTo(400)) {
    const socket = connect(port, "127.0.0.1").resume();
    const parts = VISITS[at % 2].map((part) => (random() < 0.3 ? damaged(part, random) : part));
    await once(socket.end(Buffer.concat(parts)), "close").catch(() => {});
  }
  await expect.poll(() => server.stats()).toMatchObject({ connections: 1, players: 1, rooms: 1 });
  expect(server.stats().refusals.BAD_MESSAGE).toBeGreaterThan(20);
  expect(server.stats().refusals.SERVER_ERROR).toBeUndefined();
  await expectPlaysOn();
});

test("a plain server's damaged messages give only coded errors", async (context) => {
  const random = createRandom(2);
  const { url, server } = await serve(context, { roomCapacity: 100, tickRate: 200 });
  server.resources.set("dot.png", png());
  await join(context, url);
  const [room] = server.rooms.values();
  const [mover] = room.players.values();
  room.on("tick", () => mover.setState({ x: 1e38, y: room.tick, status: 0 }));
  const damaging = { ...codec, decode: (bytes) => codec.decode(damaged(bytes, random)) };
  const ends = upTo(50).map(async () => {
    const client = await join(context, url, { protocol: "plain", codec: damaging });
    return new Promise((resolve) => client.on("close", resolve));
  });
  for (const { code, cause } of await Promise.all(ends)) {
    expect([code, cause?.name ?? "ProtocolError"]).toEqual(["BAD_MESSAGE", "ProtocolError"]);
  }
});
