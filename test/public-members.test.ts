import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";

/** Every name that an object answers to, but those that all objects have. */
function membersOf(object) {
  if (object === Object.prototype) return [];
  return [...Reflect.ownKeys(object).map(String), ...membersOf(Object.getPrototypeOf(object))];
}

const words = (text) => text.split(" ").sort();

test("game code is handed objects with only their public members, the same ones each time", async () => {
  const [rooms, players] = [new Set(), new Set()];
  const game = defineGame({
    entities: { hero: { x: field.uint(8) } },
    events: { hi: {} },
    input: {},
  });
  const seeing = (player) => !!players.add(player);
  const test = await createTestServer(
    {
      game,
      onError: (_, room) => rooms.add(room),
      onRoom(room) {
        rooms.add(room);
        for (const notice of ["join", "away", "back", "leave"]) room.on(notice, seeing);
        room.on("join", ({ id }) => room.spawn("hero", { owner: id }) && room.spawn("hero"));
        room.onEvent("hi", (_, player) => seeing(player) && Promise.reject(new Error("Expected.")));
        room.checkState((_, player) => seeing(player));
        room.setInterest(seeing);
      },
    },
    { onError() {} },
  );
  const client = await test.connect({ room: "r" });
  client.send("hi", {});
  client.setState({ x: 1, y: 1, status: 0 });
  test.cut(client);
  await test.advance(1000);
  const room = test.server.rooms.get("r");
  const player = room.players.get(client.id);
  const [seat] = client.seats.values();
  const { state } = client.predict([...client.entities.hero.values()][0], () => {});
  await test.close();

  expect([[...rooms], [...players]].map(({ length }) => length)).toEqual([1, 1]);
  expect(rooms.has(room) && players.has(player)).toBe(true);
  const handed = { room, player, resources: test.server.resources, client, seat, state };
  const members = Object.entries(handed).map(([name, object]) => [name, membersOf(object).sort()]);
  expect(Object.fromEntries(members)).toEqual({
    room: words(
      "profile onRequest setGroup name tick players state entities metadata capacity locked hidden on onEvent after every " +
        "spawn despawn teleport setPriority setInterest broadcast checkState rewind close " +
        "kind server spectators spectatorCapacity keepAliveMs reserve checkJoin data restored persistent save",
    ),
    player: words(
      "groups id user params state plain spectator away lane stats send setState nextInput kick",
    ),
    resources: words("size get set delete Symbol(Symbol.iterator)"),
    client: words(
      "outdated request id room status lane stats resumeToken players seats state entities tickRate tick " +
        "serverTimeMs interpolationDelayMs manifest resources resource resourceUrl resourceText " +
        "resourceJson loaded load on onEvent setState send sendInput interpolated predict close spectator ready each drawn",
    ),
    seat: ["away"],
    state: words("id owner x Symbol(nodejs.util.inspect.custom)"),
  });
});

/** Wraps all that is reached through it, as Vue's `reactive` does, but for what cannot be extended. */
function deep(value) {
  if (typeof value !== "object" || !value || !Object.isExtensible(value)) return value;
  return new Proxy(value, {
    get(target, key, receiver) {
      if (!(target instanceof Map)) return deep(Reflect.get(target, key, receiver));
      return key === "get" ? (id) => deep(target.get(id)) : target[key];
    },
  });
}

test("the server and all that it hands out work behind a deep proxy", async () => {
  const game = defineGame({
    entities: { hero: { x: field.uint(8) } },
    events: { hi: {} },
    input: {},
  });
  const test = await createTestServer({ game });
  const clients = [];
  for (const room of ["r", "r", "other"]) clients.push(await test.connect({ room }));
  const heard = [];
  clients.forEach((client, at) => client.onEvent("hi", () => heard.push(at)));
  const server = deep(test.server);
  const [room, other] = [server.rooms.get("r"), server.rooms.get("other")];
  const player = room.players.get(clients[0].id);

  const hero = room.entities.hero.get(room.spawn("hero", { owner: player.id }).id);
  hero.x = room.capacity = 3;
  room.teleport(hero);
  player.setState(deep({ x: 1, y: 2, status: 0 }));
  // The other room has a player with the same id.
  for (const each of [room, other]) each.broadcast("hi", {}, { except: player });
  server.resources.set("a.txt", Buffer.from("a"));
  await test.advance(200);
  expect(heard.sort()).toEqual([1, 2]);
  expect([room.rewind(player, [hero])[0].x, player.state.y, player.away]).toEqual([3, 2, false]);
  expect([...server.resources].map(({ name }) => name)).toEqual(["a.txt"]);

  const handed = { server: test.server, resource: server.resources.get("a.txt") };
  const members = Object.entries(handed).map(([name, object]) => [name, membersOf(object).sort()]);
  expect(Object.fromEntries(members)).toEqual({
    server: words("rooms resources listen attach start accept createRoom findRoom stats close"),
    resource: words("id type name data hash pages"),
  });
  room.despawn(hero);
  player.kick();
  expect([room.entities.hero.size, server.stats().players]).toEqual([0, 2]);
  await test.close();
});
