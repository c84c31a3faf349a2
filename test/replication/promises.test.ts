// Random games over bad links. The server logs the truth, and every notice is checked against it.
import { createRandom, presets } from "@rask/netsim";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { formatsOf, LINKS } from "./support/links.ts";

const version = field.uint(20);
const game = defineGame({
  state: { a: version, b: version },
  entities: {
    thing: { a: version, b: version, c: version, secret: field.private(version) },
    note: { a: version, text: field.string({ maxBytes: 600 }) },
  },
  events: {
    sure: { number: version, about: field.ref(), padding: field.bytes({ maxBytes: 5000 }) },
    maybe: { number: version, about: field.ref() },
  },
  unreliable: ["maybe"],
});

const links = { ...LINKS, "a socket that stalls now and then": { socket: presets.mobile } };
const cases = Object.keys(links).flatMap((name, at) =>
  [1, 2, 3, 4].map((seed) => ({ name, seed, formats: formatsOf(4 * at + seed) })),
);
const publicPart = ({ a, b, c, text }) => JSON.stringify([a, b, c, text]);

test.for(cases)("every promise holds over $name, seed $seed, in $formats", async (given) => {
  const { name, seed, formats } = given;
  const random = createRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  // Without an interest, views that are up to date take a shorter path.
  const hides = seed % 2 === 0;
  const broken = [];
  /** By entity id: each set of values that stood at the end of a tick. */
  const truth = new Map();
  const hidden = new Set();
  const everHidden = new Set();
  const sentTo = new Map();
  const heardFrom = new Map();
  let changing = false;
  let counter = 0;

  function onRoom(room) {
    const all = () => [...room.entities.thing.values(), ...room.entities.note.values()];
    const someone = () => pick([...room.players.values()]);
    const actions = [
      () => room.spawn("thing", { a: ++counter, secret: counter, owner: someone().id }),
      () => room.spawn("note", { a: ++counter, text: "n".repeat(random() * 600) }),
      (entity) => random() < 0.8 && room.despawn(entity),
      (entity) => (entity.a = ++counter),
      (entity) => "b" in entity && (entity[pick(["b", "c", "secret"])] = ++counter),
      (entity) => "b" in entity && (entity[pick(["b", "c"])] = ++counter),
      (entity) => random() < 0.2 && (entity.owner = someone().id),
      () => (room.state[pick(["a", "b"])] = ++counter),
      (entity) => {
        if (!hides || entity.id % 2) return;
        const key = `${someone().id} ${entity.id}`;
        if (!hidden.delete(key)) hidden.add(key);
        everHidden.add(entity.id);
      },
      () => {
        const [player, about] = [someone(), room.spawn("thing", { a: ++counter }).id];
        const padding = new Uint8Array(random() < 0.03 ? 5000 : 3).fill(counter);
        sentTo.get(player.id).push(counter);
        player.send("sure", { number: counter, about, padding });
        player.send("maybe", { number: counter, about });
      },
    ];
    if (hides) room.setInterest((player, _, entity) => !hidden.has(`${player.id} ${entity.id}`));
    room.on("join", ({ id }) => [sentTo, heardFrom].forEach((log) => log.set(id, [])));
    room.onEvent("sure", ({ number }, { id }) => heardFrom.get(id).push(number));
    room.on("tick", () => {
      for (let count = changing ? 4 : 0; count > 0; count--) {
        (all().length === 0 ? actions[0] : pick(actions))(pick(all()));
      }
      for (const entity of changing ? [...all(), room.state] : [room.state]) {
        const id = entity.id ?? 0;
        truth.set(id, (truth.get(id) ?? new Set()).add(publicPart(entity)));
      }
    });
  }

  const world = await virtualGame({ game, onRoom, sendRate: seed === 4 ? 20 : 30 }, seed * 1000);
  const roomOf = (client) => world.server.rooms.get(client.room);

  function watch(client, log) {
    const newest = new Map();
    const despawned = new Set();
    const check = (id, entity) => {
      if (!truth.get(id).has(publicPart(entity))) broken.push(`${id} holds a mix of ticks`);
      if (entity.secret !== undefined && entity.owner !== client.id) broken.push(`${id} leaks`);
      for (const key of ["a", "b", "c", "secret"]) {
        if (entity[key] < newest.get(id + key)) broken.push(`${id}.${key} went back`);
        if (entity[key] !== undefined) newest.set(id + key, entity[key]);
      }
    };
    const checkNamed = (id) => {
      const alive = roomOf(client).entities.thing.has(id) && !everHidden.has(id);
      if (alive && !client.entities.thing.has(id)) broken.push(`an event came before ${id}`);
    };
    client.on("state", () => check(0, client.state));
    client.on("change", (_, entity) => check(entity.id, entity));
    client.on("despawn", (_, { id }) => everHidden.has(id) || despawned.add(id));
    client.on("spawn", (_, entity) => {
      if (despawned.has(entity.id)) broken.push(`${entity.id} came back`);
      check(entity.id, entity);
    });
    client.onEvent("sure", ({ number, about, padding }) => {
      if (padding.some((byte) => byte !== number % 256)) broken.push(`event ${number} is damaged`);
      checkNamed(about);
      log.sure.push(number);
    });
    client.onEvent("maybe", ({ number, about }) => {
      checkNamed(about);
      log.maybe.push(number);
    });
  }

  const players = [];
  for (const format of formats) {
    const log = { sure: [], maybe: [], sent: [] };
    const listen = (client) => watch(client, log);
    players.push({ log, ...(await world.join({ ...links[name], listen, format })) });
  }

  changing = true;
  for (let step = 0; step < 120; step++) {
    const { client, network, log } = pick(players);
    client.setState({ x: step, y: -step, status: step });
    log.step = step;
    log.sent.push(step);
    client.send("sure", { number: step, about: null, padding: new Uint8Array(step * 10) });
    if (seed > 1 && step % 50 === 20) network.websocket.cut();
    if (seed > 2 && step % 40 === 0)
      network.datagrams.set({ loss: 1 }, pick(["outgoing", "incoming"]));
    if (seed > 2 && step % 40 === 15)
      players.forEach((each) => each.network.datagrams.set(links[name].lane ?? {}));
    await world.advance(100);
  }
  changing = false;
  await world.advance(30_000);

  for (const { client, log, room } of players) {
    const other = players.find((each) => each.client !== client);
    for (const type of ["thing", "note"]) {
      const shown = [...room.entities[type].values()]
        .filter(({ id, owner }) => owner === client.id || !hidden.has(`${client.id} ${id}`))
        .map((entity) => [
          entity.id,
          { ...entity, secret: entity.owner === client.id ? entity.secret : undefined },
        ]);
      expect(Object.fromEntries(client.entities[type])).toEqual(Object.fromEntries(shown));
    }
    expect(client.state).toEqual({ ...room.state });
    expect(client.players.get(other.client.id).status).toBe(other.log.step);
    expect(log.sure.length).toBeGreaterThan(20);
    expect(log.sure).toEqual(sentTo.get(client.id));
    expect(heardFrom.get(client.id)).toEqual(log.sent);
    expect(log.maybe).toEqual(log.sure.filter((number) => log.maybe.includes(number)));
  }
  expect(broken).toEqual([]);

  const before = players[0].player.stats.repairs;
  await world.advance(5000);
  expect(players[0].player.stats.repairs).toBe(before);
});
