import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";
import { createOwnDetector } from "./own-detector.ts";

const game = defineGame({
  entities: { hero: { x: field.uint(16) } },
  events: { count: { n: field.uint(16) } },
  input: { step: field.uint(2) },
});

test("a detector written from nothing plays a game through loss, a cut and a kick", async () => {
  const atServer = [];
  function onRoom(room) {
    room.on("join", ({ id }) => room.spawn("hero", { owner: id }));
    room.onEvent("count", (event, player) => atServer.push(event.n) && player.send("count", event));
    room.on("tick", () => {
      for (const hero of room.entities.hero.values()) {
        hero.x += room.players.get(hero.owner).nextInput()?.step ?? 0;
      }
    });
  }
  const test = await createTestServer(
    { game, onRoom, createLossDetector: createOwnDetector },
    { lane: "datagram", network: { delayMs: 30 }, datagramNetwork: { delayMs: 30, loss: 0.2 } },
  );
  const ann = await test.connect({ room: "r" });
  const atClient = [];
  ann.onEvent("count", ({ n }) => atClient.push(n));
  const numbers = Array.from({ length: 200 }, (_, n) => n);
  for (const n of numbers) {
    if (n === 100) test.cut(ann);
    ann.sendInput({ step: 1 });
    ann.send("count", { n });
    await test.advance(50);
  }
  await test.until(() => atClient.length === 200 && [...ann.entities.hero.values()][0].x === 200);
  expect([atServer, atClient, ann.lane]).toEqual([numbers, numbers, "datagram"]);

  const player = test.server.rooms.get("r").players.get(ann.id);
  expect(Math.min(ann.stats.repairs, player.stats.repairs)).toBeGreaterThan(10);
  player.send("count", { n: 200 });
  await test.advance(35);
  player.kick();
  await test.until(() => ann.status === "closed");
  expect(atClient).toEqual([...numbers, 200]);
});

test("a codec sees each whole message on either lane, and no other bytes travel", async () => {
  const encoded = { bytes: 0, extOpcodes: new Set() };
  const counting = {
    ...codec,
    encode(message) {
      encoded.bytes += codec.encodedLength(message);
      encoded.extOpcodes.add(message.extOpcode);
      return codec.encode(message);
    },
  };
  const test = await createTestServer({ codec: counting }, { lane: "datagram" });
  test.server.resources.set("a.txt", Buffer.from("a"));
  const ann = await test.connect({ codec });
  await test.until(() => ann.lane === "datagram" && ann.resource("a.txt"));
  // PACKET, WELCOME, PIECE, LANE and CATALOG.
  expect(encoded.extOpcodes).toEqual(new Set([1, 3, 8, 10, 12]));
  expect(encoded.bytes).toBe(test.server.stats().bytesSent);
});
