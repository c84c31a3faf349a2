// The second state format between real ends: what it saves, and what it must never get wrong.
import { PACKET } from "@rask/connection/internal-client";
import { LossDetector } from "@rask/loss-detector";
import { createRandom } from "@rask/netsim";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const axis = field.fixed({ min: 0, max: 600, step: 0.01 });
const game = defineGame({
  entities: {
    body: { tick: field.uint(24), x: axis, y: axis, aim: field.private(axis) },
    scroll: { text: field.string({ maxBytes: 2000 }) },
  },
  input: { keys: field.uint(8), aim: field.float32() },
});

/** Where a body is at a tick, in centimetres: on a curve, so that a wrong baseline gives a wrong place. */
const placeOf = (id, tick) =>
  [Math.sin, Math.cos].map((wave) => Math.round(30_000 + 900 * wave(id + tick / 40)));

async function moving(count, options) {
  const state = { isMoving: true, wrong: [] };
  function onRoom(room) {
    const bodies = Array.from({ length: count }, () => room.spawn("body"));
    room.on("tick", () => {
      for (const body of state.isMoving ? bodies : []) {
        [body.x, body.y] = placeOf(body.id, room.tick).map((cm) => cm / 100);
        body.tick = room.tick;
      }
    });
  }
  const world = await virtualGame({ game, onRoom, ...options });
  function listen(client) {
    client.on("change", (_, { id, tick, x, y }) => {
      if (!tick) return;
      const [cmX, cmY] = placeOf(id, tick);
      if (x !== cmX / 100 || y !== cmY / 100) state.wrong.push({ player: client.id, id, tick });
    });
  }
  const join = (more) => world.join({ room: "r", listen, ...more });
  return Object.assign(state, world, { join });
}

const ticksBehind = ({ client, room }) =>
  room.tick - Math.min(...[...client.entities.body.values()].map(({ tick }) => tick));

async function bytesIn(world, ms, seats, counter = "bytesSent") {
  const before = seats.map(({ player }) => player.stats[counter]);
  await world.advance(ms);
  return seats.map(({ player }, at) => player.stats[counter] - before[at]);
}

test.for([
  ["a WebSocket", {}, 0.2],
  ["a lane", { lane: { delayMs: 50 } }, 0.35],
])("on %s smooth motion takes a fraction of the first format, and rest nothing", async (given) => {
  const [, links, share] = given;
  const world = await moving(40);
  const seats = [await world.join(links), await world.join({ ...links, format: "v1" })];
  await world.advance(2000);
  const [second, first] = await bytesIn(world, 3000, seats);
  expect(second).toBeLessThan(share * first);

  world.isMoving = false;
  await world.advance(1000);
  const [resting, heartbeats] = await bytesIn(world, 10_000, seats);
  expect(resting).toBeLessThanOrEqual(heartbeats);
  expect(world.wrong).toEqual([]);
});

test("a repeated input takes less than a byte, and arrives as it was made", async () => {
  const world = await moving(0);
  const links = { socket: { delayMs: 150 } };
  const seats = [await world.join(links), await world.join({ ...links, format: "v1" })];
  const inputAt = (count) => ({ keys: (count >> 4) % 256, aim: count >> 5 });
  const logs = seats.map(({ client, room, player }) => {
    const log = [];
    let count = 0;
    client.on("tick", () => client.sendInput(inputAt(count++)));
    room.on("tick", () => log.push(...[player.nextInput()].filter(Boolean)));
    return log;
  });
  await world.advance(2000);
  const [second, first] = await bytesIn(world, 10_000, seats, "bytesReceived");
  // A packet repeats the ten or so inputs of a round trip, at six bytes each in the first format.
  expect((first - second) / 300).toBeGreaterThan(9 * 5);
  for (const log of logs) expect(log).toEqual(log.map((_, count) => inputAt(count)));
  expect(logs[0].length).toBeGreaterThan(300);
});

test("values stay exact while sequence numbers wrap, through outages, resumes and changes of lane", async () => {
  const world = await moving(1, { tickRate: 100 });
  const seat = await world.join({ lane: { delayMs: 20, jitterMs: 15, loss: 0.05 } });
  const { client, network, player } = seat;
  const lanes = new Set();
  const troubles = [
    () => network.datagrams.set({ loss: 1 }, "incoming"),
    () => network.datagrams.set({ loss: 1 }, "outgoing"),
    () => network.websocket.cut(),
  ];
  for (let round = 0; player.stats.packetsArrived < 2 ** 16 + 2000; round++) {
    troubles[round % 3]();
    await world.advance([200, 700, 6000, 1500][round % 4]);
    lanes.add(client.lane);
    network.datagrams.set({ loss: 0.05 });
    await world.advance(20_000);
    lanes.add(client.lane);
    seat.received.length = 0;
    expect(ticksBehind(seat)).toBeLessThan(20);
  }
  expect(lanes.size).toBe(2);
  expect(world.wrong).toEqual([]);
});

/** The options of a client that acknowledges the packets that it `drops`. */
function lyingClient(drops) {
  let detector;
  const createLossDetector = (...args) => (detector = new LossDetector(...args));
  function decode(bytes) {
    const message = codec.decode(bytes);
    // The detector now has the packet, so it acknowledges it and refuses it as a repeat.
    if (message.extOpcode === PACKET && drops()) detector.readHeaderOfPeerId(0, message.payload);
    return message;
  }
  return { createLossDetector, codec: { ...codec, decode } };
}

test.for([
  ["a WebSocket", {}],
  ["a lane", { lane: { delayMs: 30 } }],
])(
  "on %s, a client that acknowledges what it dropped is sent nothing that it applies wrongly",
  async ([, links]) => {
    const world = await moving(5);
    const random = createRandom(1);
    let share = 0;
    const liar = await world.join({ ...links, ...lyingClient(() => random() < share) });
    const honest = await world.join(links);
    await world.advance(2000);
    const [usual] = await bytesIn(world, 20_000, [honest]);
    share = 0.05;
    const [beside] = await bytesIn(world, 20_000, [honest]);
    share = 0;
    await world.advance(3000);

    expect(liar.player.stats.repairs).toBeGreaterThan(10);
    expect(world.wrong).toEqual([]);
    expect(ticksBehind(liar)).toBeLessThan(4);
    expect(beside).toBeLessThan(1.02 * usual);
  },
);

test("a client that acknowledges late is sent whole values, since history is bounded", async () => {
  const world = await moving(10);
  const links = { lane: { delayMs: 20 } };
  const seats = [await world.join(links), await world.join({ ...links, format: "v1" })];
  const longest = async (ms) => {
    for (const { received } of seats) received.length = 0;
    await world.advance(ms);
    return seats.map(({ received }) => Math.max(...received.map(({ length }) => length)));
  };
  await world.advance(2000);
  const [prompt, whole] = await longest(1000);
  expect(prompt).toBeLessThan(whole / 2);

  // A lane whose delay grows slowly is not given up.
  for (let delayMs = 20; delayMs < 1300; delayMs += 10) {
    for (const { network } of seats) network.datagrams.set({ delayMs }, "outgoing");
    await world.advance(200);
  }
  const [late] = await longest(1000);
  expect(seats[0].client.lane).toBe("datagram");
  expect(late).toBeGreaterThan(0.9 * whole);
  expect(world.wrong).toEqual([]);
});

test("what a player may not see makes no difference to its bytes", async () => {
  async function bytesWith(seed) {
    const random = createRandom(seed);
    const world = await moving(6);
    const { room, received } = await world.join({ lane: { delayMs: 30, loss: 0.05 } });
    const bodies = [...room.entities.body.values()];
    const [unseen, still] = [room.spawn("body"), room.spawn("body")];
    // The first body is out of sight half of the time, and is then somewhere else in each run.
    const isAway = () => room.tick % 20 < 10;
    room.setInterest((_, __, entity) => entity !== unseen && !(entity === bodies[0] && isAway()));
    room.on("tick", () => {
      for (const body of bodies) if (random() < 0.5) body.aim = 600 * random();
      unseen.x = 600 * random();
      if (room.tick % 60 === 0) still.x++;
      if (room.tick % 60 > 15 && seed === 1) still.aim = 600 * random();
      if (isAway()) bodies[0].x = 600 * random();
    });
    received.length = 0;
    await world.advance(5000);
    const packets = received.filter((bytes) => bytes[1] === PACKET);
    return packets.map((bytes) => Buffer.from(bytes).toString("hex"));
  }
  const bytes = await bytesWith(1);
  expect(bytes.length).toBeGreaterThan(140);
  expect(await bytesWith(2)).toEqual(bytes);
});

test("an interest that moves an entity while a frame goes out leaves no client astray", async () => {
  const world = await moving(3);
  const seats = [await world.join({}), await world.join({ lane: { delayMs: 30 } })];
  const { room } = seats[0];
  let meddles = true;
  room.setInterest((player, _, entity) => {
    if (meddles && room.tick % 7 === 0) entity.x += 1;
    return true;
  });
  await world.advance(3000);
  meddles = false;
  await world.advance(500);
  world.wrong.length = 0;
  await world.advance(1000);
  expect(world.wrong).toEqual([]);
});

test("an entity that came into view beside one in pieces is predicted from no frame before that", async () => {
  const world = await moving(0);
  const [ann, bob] = [await world.join({}), await world.join({})];
  const { room } = ann;
  const body = room.spawn("body", { x: 10 });
  room.spawn("scroll", { text: "a".repeat(1500) });
  room.setInterest((player) => player === ann.player);
  await world.advance(300);
  bob.player.setState({ x: 1, y: 1, status: 0 });
  await world.advance(200);
  room.setInterest(undefined);
  await world.advance(400);
  body.x = 11;
  await world.advance(200);
  expect(bob.client.entities.body.get(body.id).x).toBe(11);
});
