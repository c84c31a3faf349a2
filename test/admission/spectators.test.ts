import { SPECTATOR, WELCOME, Wire } from "@rask/connection/internal-client";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { outcomeOf } from "./support.ts";

const game = defineGame({
  entities: { hero: { x: field.uint(8), y: field.uint(8), card: field.private(field.uint(8)) } },
  events: { say: { text: field.string({ maxBytes: 20 }) } },
  input: { left: field.bool() },
});

async function watchedGame(options = {}) {
  const notices = [];
  const test = await virtualGame({
    game,
    roomCapacity: 1,
    spectatorCapacity: 2,
    onRoom(room) {
      for (const name of "join leave away back spectatorJoin spectatorLeave".split(" ")) {
        room.on(name, ({ id }) => notices.push(`${name} ${id}`));
      }
      room.on("join", ({ id }) => room.spawn("hero", { owner: id, x: 5, card: 9 }));
    },
    ...options,
  });
  const { client, room } = await test.join({ room: "r" });
  const watch = (more) => test.join({ room: "r", spectator: true, ...more });
  return { ...test, player: client, room, notices, watch };
}

test.for(["v1", "v2"])(
  "a spectator sees what is public, and nobody sees it (%s)",
  async (format) => {
    const { player, room, watch, advance, server } = await watchedGame();
    room.locked = true;
    const { client } = await watch({ format });
    const heard = [];
    client.onEvent("say", ({ text }) => heard.push(text));
    room.broadcast("say", { text: "all" });
    room.spectators.get(client.id).send("say", { text: "you" });
    await advance(500);
    expect([...client.entities.hero.values()]).toMatchObject([{ x: 5, card: undefined }]);
    expect([client.spectator, player.spectator, heard]).toEqual([true, false, ["all", "you"]]);
    for (const { seats } of [client, player]) expect([...seats.keys()]).toEqual([player.id]);
    expect(server.stats()).toMatchObject({ players: 1, spectators: 1 });
  },
);

test("spectators have their own notices and capacity, resume, and keep no room open", async () => {
  const { player, room, watch, notices, cut, advance } = await watchedGame();
  const { client } = await watch();
  await watch();
  await expect(watch()).rejects.toMatchObject({
    message: "The room is at its spectatorCapacity (2).",
  });
  cut(client);
  await advance(2000);
  expect([client.status, client.spectator, room.spectators.size]).toEqual(["connected", true, 2]);
  const closed = [];
  client.on("close", ({ code }) => closed.push(code));
  await player.close();
  await advance(100);
  expect(closed).toEqual(["ROOM_CLOSED"]);
  expect(notices.join()).toBe(
    "join 1,spectatorJoin 3,spectatorJoin 4,leave 1,spectatorLeave 3,spectatorLeave 4",
  );
});

test("a room admits no spectator unless it says so, and may check them", async () => {
  const { watch, room } = await watchedGame({ spectatorCapacity: undefined });
  expect(await outcomeOf(watch())).toBe("ROOM_FULL");
  room.spectatorCapacity = 1;
  room.checkJoin(({ spectator }) => !spectator);
  expect(await outcomeOf(watch())).toBe("REFUSED");
  expect(await outcomeOf(watch({ room: undefined }))).toBe("ROOM_NOT_FOUND");
});

test("an interest decides for spectators too", async () => {
  const { watch, room, advance } = await watchedGame();
  const { client } = await watch();
  const seenWith = async (interest) => {
    room.setInterest(interest);
    await advance(300);
    return client.entities.hero.size;
  };
  expect(await seenWith((viewer) => !viewer.spectator)).toBe(0);
  expect(await seenWith({ radius: 10, focus: () => ({ x: 0, y: 0 }) })).toBe(1);
  expect(await seenWith({ radius: 10 })).toBe(0);
});

test.for([
  ["send", (client) => client.send("say", { text: "hi" })],
  ["setState", (client) => client.setState({ x: 1, y: 1, status: 0 })],
  ["sendInput", (client) => client.sendInput({ left: true })],
])("a spectator's %s fails, and one that tries anyway is closed", async ([, act]) => {
  const { watch, advance, player } = await watchedGame();
  const honest = await watch();
  expect(() => act(honest.client)).toThrow("A spectator can send nothing.");

  const wire = new Wire(codec, codec.BitReader, codec.BitWriter);
  function decode(bytes) {
    const message = codec.decode(bytes);
    if (message.extOpcode !== WELCOME.extOpcode) return message;
    const [welcome] = wire.unpack(WELCOME, message.payload);
    welcome.capabilities.delete(SPECTATOR);
    return wire.pack(WELCOME, welcome);
  }
  const { client } = await watch({ codec: { ...codec, decode } });
  const closed = [];
  client.on("close", ({ code }) => closed.push(code));
  act(client);
  await advance(300);
  expect([closed, player.status]).toEqual([["BAD_MESSAGE"], "connected"]);
});
