// Joins, aborts, reservations, closes and slow hooks, in seeded disorder.
import { createRandom } from "@rask/netsim";
import { Refusal } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";
import { delay } from "./support.ts";

const CAPACITY = 3;
const NAMES = ["a", "b", "c", undefined];
const SEEDS = Array.from({ length: Number(process.env.RASK_SEEDS ?? 10) }, (_, seed) => seed + 1);

async function race(seed) {
  const random = createRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const faults = [];
  const outcomes = new Set();
  /** Rooms that are loading or open. */
  const living = new Set();
  const joined = new Set();
  const clients = new Set();
  const tickets = [];
  const underWay = new Set();
  const slowly = (result) => delay(clock, pick([0, 5, 80, 400]), result);
  const expected = new Error("The database has failed.");
  const verdict = () => pick([true, true, true, true, true, new Refusal("NO"), expected]);

  const test = await createTestServer(
    {
      roomCapacity: CAPACITY,
      spectatorCapacity: 1,
      limits: { ticketMs: 700, resumeMs: 1000 },
      authenticate: () => slowly(() => ({})),
      loadRoom({ name }) {
        if (living.has(name)) faults.push(`${name} is loaded twice`);
        living.add(name);
        return slowly(() => {
          const result = verdict();
          if (result === true) return;
          living.delete(name);
          throw result;
        });
      },
      onRoom(room) {
        room.keepAliveMs = pick([0, 0, 300]);
        const checkCapacity = () => {
          if (room.players.size > CAPACITY || room.spectators.size > 1)
            faults.push("over capacity");
        };
        if (random() < 0.7) {
          room.checkJoin(() =>
            slowly(() => {
              const result = verdict();
              if (result !== true) throw result;
            }),
          );
        }
        room.on("spectatorJoin", checkCapacity);
        room.on("join", (player) => {
          joined.add(player);
          checkCapacity();
          if (random() < 0.05) player.kick();
        });
        room.on(
          "leave",
          (player) => joined.delete(player) || faults.push("a leave without a join"),
        );
        room.on("close", () => slowly(() => living.delete(room.name)));
      },
    },
    { seed, onError: (error) => error === expected || faults.push(error) },
  );
  const { server, clock } = test;

  function track(promise, succeeded = () => {}) {
    const done = promise
      .then((result) => (succeeded(result), "OK"))
      .catch((error) => error.code)
      .then((outcome) => (outcomes.add(outcome), underWay.delete(done)));
    underWay.add(done);
  }
  function join(options) {
    const stop = new AbortController();
    if (random() < 0.3) clock.schedule(random() * 600, () => stop.abort());
    const network = { delayMs: pick([1, 20, 90]) };
    track(test.connect({ ...options, network, signal: stop.signal }), (client) => {
      clients.add(client);
      client.on("close", () => clients.delete(client));
    });
  }
  const someRoom = () => pick([...server.rooms.values()]);
  const reserveIn = (room) => room?.reserve({ user: {} }).then((ticket) => tickets.push(ticket));
  const actions = [
    ...Array(5).fill(() => join({ room: pick(NAMES), create: random() < 0.8 })),
    () => join({ room: pick(NAMES), spectator: true }),
    ...Array(2).fill(() => tickets.length > 0 && join({ ticket: pick(tickets.slice(-2)) })),
    () => track(server.createRoom({ name: pick(NAMES) }).then(reserveIn)),
    () => track(server.findRoom(pick(["a", "b", "c"])).then(reserveIn)),
    ...Array(2).fill(() => void pick([...clients])?.close()),
    () => clients.size > 0 && test.cut(pick([...clients])),
    () => random() < 0.4 && someRoom()?.close(),
  ];
  for (let step = 0; step < 250; step++) {
    pick(actions)();
    await test.advance(pick([0, 0, 3, 40]));
  }
  await test.until(() => underWay.size === 0);
  await test.advance(3000);

  // Each seat has its client, and the count that others are offered has nothing left over.
  const rooms = [...server.rooms.values()];
  const seats = rooms.flatMap(({ name, players, spectators }) =>
    [...players.keys(), ...spectators.keys()].map((id) => `${name} ${id}`),
  );
  expect(seats.sort()).toEqual([...clients].map(({ room, id }) => `${room} ${id}`).sort());
  const counts = (all, count) => all.map((room) => `${room.name} ${count(room)}`).sort();
  expect(counts(await test.listRooms(), ({ players }) => players)).toEqual(
    counts(rooms, ({ players }) => players.size),
  );
  for (const client of [...clients]) void client.close();
  await test.advance(3000);
  expect(server.stats()).toMatchObject({ rooms: 0, players: 0, spectators: 0, connections: 0 });
  expect([faults, joined.size, living.size, clock.pendingTimers]).toEqual([[], 0, 0, 0]);
  return outcomes;
}

test("no room is over its capacity or loaded twice, and no seat lacks its player", async () => {
  const outcomes = new Set();
  for (const seed of SEEDS) for (const outcome of await race(seed)) outcomes.add(outcome);
  // The races have reached each way out, and nothing was left to time out.
  expect([...outcomes].sort()).toEqual(
    "ABORTED BAD_TICKET OK REFUSED ROOM_CLOSED ROOM_EXISTS ROOM_FULL ROOM_NOT_FOUND SERVER_ERROR".split(
      " ",
    ),
  );
}, 120_000);
