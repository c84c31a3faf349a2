// A codec may add bytes to a message, and every size counts them.
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/replication";
import { expect, test } from "vitest";
import { closeOf, upTo } from "../network/support.ts";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  entities: { coin: { x: field.float32() } },
  events: { voice: { data: field.bytes({ maxBytes: 2000 }) } },
  unreliable: ["voice"],
});

/** Puts `extra(payload)` bytes before each message. It stops an endless loop by throwing. */
function padding(extra) {
  const sizes = [];
  const encodedLength = (message) => extra(message.payload) + codec.encodedLength(message);
  return {
    sizes,
    encodedLength,
    encodeInto: () => expect.unreachable(),
    decode: (bytes) => codec.decode(bytes.subarray(bytes[0] + 256 * bytes[1])),
    encode(message) {
      const [bytes, start] = [new Uint8Array(encodedLength(message)), extra(message.payload)];
      if (message.extOpcode === 1 && sizes.push(bytes.length) > 5000) throw new Error("A loop.");
      bytes.set([start % 256, start >> 8]);
      codec.encodeInto(message, bytes, start);
      return bytes;
    },
  };
}

const EXTRAS = [
  ["80 bytes", () => 80],
  ["a third", ({ length }) => 2 + Math.ceil(length / 3)],
  ["a varying number", ({ length }) => 2 + ((length * 37) % 150)],
];

test.for(EXTRAS)("with a codec that adds %s, a large unreliable event fits", async ([, extra]) => {
  const [down, up] = [padding(extra), padding(extra)];
  const { join, until, advance } = await virtualGame({ game, codec: down });
  const { client, room, player } = await join({ codec: up });
  const heard = [];
  for (const end of [room, client]) end.onEvent("voice", ({ data }) => heard.push(data.length));
  for (const x of upTo(600)) room.spawn("coin", { x });
  client.send("voice", { data: new Uint8Array(996) });
  await advance(500);
  player.send("voice", { data: new Uint8Array(997) });
  player.kick();
  expect((await until(closeOf(client))).code).toBe("KICKED");
  expect(heard).toEqual([996, 997]);
  expect(Math.max(...down.sizes, ...up.sizes)).toBeLessThanOrEqual(1100);
  expect(player.stats.bytesSent).toBe(down.sizes.reduce((sum, size) => sum + size));
});

test("a codec that leaves no room at all still carries events", async () => {
  const { join, until } = await virtualGame({ game, codec: padding(() => 1200) });
  const { client, player } = await join();
  let heard;
  client.onEvent("voice", ({ data }) => (heard = data.length));
  player.send("voice", { data: new Uint8Array(997) });
  player.kick();
  await until(closeOf(client));
  expect(heard).toBe(997);
});

test("packets shrink when a codec's bytes depend on the content", async () => {
  const escaping = padding((payload) => 2 + (payload.filter((byte) => byte === 0).length >> 2));
  const { join, until } = await virtualGame({ game, codec: escaping });
  const { client, room } = await join();
  upTo(6000).forEach(() => room.spawn("coin"));
  await until(() => client.entities.coin.size === 6000);
  expect(escaping.sizes.filter((size) => size > 1100).length).toBeLessThan(4);
});

test("requests for resources keep within maxMessageBytes", async () => {
  const limits = { maxMessageBytes: 1100 };
  const { join, until, resources } = await virtualGame({ codec: padding(() => 400), limits });
  for (const at of upTo(100)) resources.set(`${at}.txt`, Buffer.from(`${at}`));
  const { client } = await join();
  await until(client.loaded());
  expect(client.resourceText("99.txt")).toBe("99");
});
