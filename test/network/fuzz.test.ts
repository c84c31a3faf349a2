// An uncaught exception or an unhandled rejection fails the run. FUZZ_SEEDS=500 looks further.
import { createRandom } from "@rask/netsim";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/replication";
import { InputBuffer } from "@rask/replication/internal-server";
import { expect, test, vi } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { mutator } from "./mutations.ts";
import { counted, upTo } from "./support.ts";

const SEEDS = upTo(Number(process.env.FUZZ_SEEDS || 4));
const CLIENTS = 40;

const fields = {
  x: field.float32(),
  y: field.fixed({ min: -10, max: 10, step: 0.3 }),
  aim: field.angle(),
  mood: field.enum(["calm", "cross", "glad"]),
  name: field.string({ maxBytes: 20 }),
  path: field.list(field.int(5), { maxLength: 5 }),
  friend: field.ref(),
};
const VALUES = { x: 1, y: 2, aim: 3, mood: "glad", name: "Zoë", path: [1, -2], friend: 1 };
const nested = {
  bag: field.array(field.struct({ size: field.optional(field.float64()) }), { maxLength: 300 }),
  skills: field.map(fields.name, field.array(field.uint(3), { maxLength: 3 }), { maxSize: 5 }),
  look: field.json({ maxBytes: 50 }),
};
const NESTED = {
  bag: [{ size: 0.1 }, { size: null }],
  skills: new Map([["__proto__", [1, 2]]]),
  look: { hats: [1, "red"] },
};
const game = defineGame({
  state: { score: field.uint(16), ...nested },
  requests: { trade: { args: nested, result: nested } },
  entities: { hero: fields },
  events: {
    all: fields,
    wave: fields,
    blob: { data: field.bytes({ maxBytes: 2000 }) },
    count: { n: field.uint(32) },
  },
  unreliable: ["wave"],
  input: fields,
  params: fields,
});

/** Hands all that clients send on to the others, as a trusting game would. */
function onRoom(room) {
  room.setInterest({ radius: 100 });
  room.on("join", ({ id, params }) => room.spawn("hero", { ...params, owner: id }));
  for (const name of ["all", "wave", "blob"]) {
    room.onEvent(name, (event) => room.broadcast(name, event));
  }
  room.onRequest("trade", (goods) => {
    const { bag, skills } = room.state;
    // Now and then the bag is filled anew, which takes several packets.
    if (room.tick % 40 === 0) room.state.bag = upTo(200).map((at) => ({ size: at / room.tick }));
    else bag.splice(0, 3, ...goods.bag.slice(0, 2));
    if (skills.size > 3) skills.clear();
    for (const entry of [...goods.skills].slice(0, 1)) skills.set(...entry);
    room.state.look = goods.look;
    return goods;
  });
  room.on("tick", () => {
    room.broadcast("count", { n: (room.state.score = room.tick) });
    for (const hero of room.entities.hero.values()) {
      const player = room.players.get(hero.owner);
      Object.assign(hero, player.nextInput());
      room.rewind(player, [hero]);
    }
  });
}

function hearAll(client) {
  for (const name of Object.keys(game.events)) client.onEvent(name, () => {});
}

function play(client) {
  hearAll(client);
  client.on("spawn", (_, hero) => {
    if (hero.owner === client.id) client.predict(hero, (state, { x }) => (state.x = x));
  });
  client.on("tick", () => {
    client.setState({ x: client.entities.hero.size, y: 0, status: 0 });
    client.sendInput({ ...VALUES, x: client.stats.packetsArrived });
    for (const name of ["all", "wave"]) client.send(name, VALUES);
    client.request("trade", NESTED).then(undefined, () => {});
    if (client.stats.packetsArrived % 8 === 0) client.send("blob", { data: new Uint8Array(600) });
    for (const hero of client.entities.hero.values()) client.interpolated(hero);
  });
}

const DAMAGE = {
  "a client": (mutate) => ({ ...codec, encode: (message) => mutate(codec.encode(message)) }),
  "a server": (mutate) => ({ ...codec, decode: (bytes) => codec.decode(mutate(bytes)) }),
};

/** Stops a client that spins on its timers, which would otherwise hang the virtual clock. */
function watchedClock(clock, spins) {
  let timers = 0;
  return {
    now: () => clock.now(),
    random: clock.random,
    waitFor: (work) => clock.waitFor(work),
    schedule(delayMs, callback) {
      if (++timers === 20_000) spins.push(new Error(`A client spins on ${delayMs} ms.`).stack);
      return clock.schedule(timers >= 20_000 ? delayMs + 100 : delayMs, callback);
    },
  };
}

/** An error of the runtime's own, even under a code, means that a check is missing. */
function expectCoded(error) {
  expect(`${error.code}`, error.stack).toMatch(/^[A-Z_]+$/);
  if (error.cause) expectCoded(error.cause);
}

/** Returns the codes that clients saw. `plant` is called when the room is running. */
async function fuzz(sender, seed, { clients = CLIENTS, plant } = {}) {
  const random = createRandom(seed);
  const limits = { resumeMs: 1000, silenceMs: 2000 };
  const refused = [];
  const logger = { debug() {}, warn() {}, error() {}, info: ({ err }) => err && refused.push(err) };
  const world = await virtualGame(
    { game, onRoom, roomCapacity: 100, limits, logger, expectsErrors: true },
    seed,
  );
  const { clock, advance, server, join, until, errors } = world;
  world.resources.set("level.bin", new Uint8Array(50_000));
  let heard;
  const mate = await join({ room: "r", listen: (client) => (heard = counted(client)) });
  hearAll(mate.client);
  const codes = new Set();
  const reported = [];
  const spins = [];
  plant?.();

  for (const at of upTo(clients)) {
    const visit = await join({
      room: "r",
      params: VALUES,
      clock: watchedClock(clock, spins),
      lane: at % 2 === 1 && { delayMs: 5, loss: 0.05 },
      codec: DAMAGE[sender](mutator(random, [0.02, 0.1, 0.25][at % 3])),
      listen: (client) => (play(client), client.on("error", (error) => reported.push(error))),
    }).catch((error) => void reported.push(error));
    if (!visit) continue;
    const { client, network } = visit;
    const loaded = client.loaded().catch((error) => reported.push(error));
    for (let step = 0; step < 10 && client.status !== "closed"; step++) {
      await advance(100);
      if (step === 4 && at % 4 < 2) network.websocket.cut();
    }
    await until(Promise.all([client.close(), loaded]));
  }

  expect(spins[0]).toBeUndefined();
  for (const error of reported) expectCoded((codes.add(error.code), error));
  refused.forEach(expectCoded);
  if (sender === "a client") expect(errors, "the server's faults").toEqual([]);
  else errors.forEach(expectCoded);
  expect(codes).not.toContain("CLIENT_ERROR");
  expect(server.stats().refusals.SERVER_ERROR).toBeUndefined();
  await until(() => server.stats().connections === 1 && mate.room.players.size === 1);
  await until(() => mate.client.entities.hero.size === 1);
  expect(mate.client.status).toBe("connected");
  expect(heard).toEqual(upTo(heard.length).map((n) => n + 1));
  expect(mate.room.tick - heard.length).toBeLessThan(3);
  return codes;
}

test.for(Object.keys(DAMAGE).flatMap((sender) => SEEDS.map((seed) => [sender, seed])))(
  "whatever %s sends gives only coded errors and harms no room mate (seed %i)",
  async ([sender, seed]) => {
    expect(await fuzz(sender, seed)).toContain("BAD_MESSAGE");
  },
);

test("the fuzzing notices a fault in the server's reading", async () => {
  const plant = () =>
    vi.spyOn(InputBuffer.prototype, "add").mockImplementationOnce(() => undefined.values);
  await expect(fuzz("a client", 0, { clients: 3, plant })).rejects.toThrow("the server's faults");
});
