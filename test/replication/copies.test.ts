import { COPY, HELLO, WELCOME, Wire } from "@rask/connection/internal-client";
import { createRandom } from "@rask/netsim";
import * as codec from "@rask/protocol-codec";
import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  // A float64 is sent whole, so the number of coins decides the size of a packet.
  entities: { coin: { x: field.float64() } },
  events: { wave: { n: field.uint(16) }, blob: { bytes: field.bytes({ maxBytes: 4000 }) } },
  unreliable: ["wave"],
});
const TICK_MS = 1000 / 30;
const wire = new Wire(codec, codec.BitReader, codec.BitWriter);

/** Takes COPY out of a handshake message's `knows`. */
function forgetCopy(message, control) {
  if (message.extOpcode !== control.extOpcode) return message;
  const [fields] = wire.unpack(control, message.payload);
  return wire.pack(control, { ...fields, knows: fields.knows.filter((each) => each !== COPY) });
}

/** With this codec in the client, each end takes the other for one that does not know COPY. */
const withoutCopies = {
  ...codec,
  encode: (message) => codec.encode(forgetCopy(message, HELLO)),
  decode: (bytes) => forgetCopy(codec.decode(bytes), WELCOME),
};

/** One client that moves each tick and watches moving coins, on a lane that then gets `trouble`. */
async function playing(trouble, { coins = 1, server = {}, client: options = {} } = {}) {
  const world = await virtualGame({ game, ...server });
  const { clock } = world;
  const { client, network, room, player } = await world.join({ lane: { delayMs: 25 }, ...options });
  await world.until(() => client.lane === "datagram" && player.lane === "datagram");
  const moving = Array.from({ length: coins }, () => room.spawn("coin"));
  room.on("tick", () => moving.forEach((coin) => (coin.x = clock.now())));
  client.on("tick", () => client.setState({ x: clock.now(), y: 0, status: 0 }));
  clock.advance(1000);
  network.datagrams.set(trouble);
  clock.advance(3000);

  /** The 99th percentile of the age of the state that each end holds. */
  function ages(ms = 60_000) {
    const [down, up] = [[], []];
    for (let at = 0; at < ms; at += 7) {
      clock.advance(7);
      down.push(clock.now() - client.entities.coin.get(moving[0].id).x);
      up.push(clock.now() - player.state.x);
    }
    const p99 = (all) => all.sort((a, b) => a - b)[Math.floor(0.99 * all.length)];
    return { down: p99(down), up: p99(up) };
  }
  return { ...world, client, network, room, player, ages };
}

const copiesOf = ({ client, player }) => [client.stats.copies, player.stats.copies];

test("at 5% loss, a lost packet costs a quarter of a tick and not a whole one", async () => {
  const clean = (await playing({})).ages();
  const copied = (await playing({ loss: 0.05 })).ages();
  const single = (await playing({ loss: 0.05 }, { client: { codec: withoutCopies } })).ages();
  for (const direction of ["down", "up"]) {
    expect(copied[direction]).toBeLessThan(clean[direction] + TICK_MS / 4);
    expect(single[direction]).toBeGreaterThan(clean[direction] + TICK_MS / 2);
  }
});

test("a copy gets past the short outage that takes its packet", async () => {
  const { clock, network, ages } = await playing({});
  const clean = ages(5000);
  const random = createRandom(1);
  function outage() {
    network.datagrams.set({ loss: 1 });
    clock.schedule(5, () => network.datagrams.set({ loss: 0 }));
    clock.schedule(20 + 120 * random(), outage);
  }
  outage();
  expect(ages().down).toBeLessThan(clean.down + TICK_MS / 4);
});

test("the statistics show what the path loses and its round trip, not what copies hide", async () => {
  const { clock, client, player } = await playing({ loss: 0.08 });
  clock.advance(120_000);
  for (const { packetsLost, packetsArrived, repairs, copies, roundTripMs } of [
    client.stats,
    player.stats,
  ]) {
    expect(packetsLost / (packetsLost + packetsArrived)).toBeCloseTo(0.08, 1.5);
    expect(copies).toBeGreaterThan(3000);
    expect(repairs).toBeLessThan(packetsLost / 4);
    expect(Math.abs(roundTripMs - 51)).toBeLessThan(1.5);
  }
});

test("no packet is read twice, through duplicates and reordering too", async () => {
  const trouble = { loss: 0.05, duplicate: 0.05, reorder: 0.03 };
  const { clock, client, room, player } = await playing(trouble);
  const [down, up] = [[], []];
  client.onEvent("wave", ({ n }) => down.push(n));
  room.onEvent("wave", ({ n }) => up.push(n));
  room.on("tick", () => room.broadcast("wave", { n: room.tick }));
  let sent = 0;
  client.on("tick", () => client.send("wave", { n: sent++ }));
  clock.advance(30_000);
  for (const waves of [down, up]) {
    expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));
    expect(waves.length).toBeGreaterThan(0.97 * sent);
  }
  expect(Math.min(...copiesOf({ client, player }))).toBeGreaterThan(600);
});

test("a clean lane gets no copies, and they end soon after the loss does", async () => {
  const world = await playing({});
  world.clock.advance(10_000);
  expect(copiesOf(world)).toEqual([0, 0]);
  world.network.datagrams.set({ loss: 0.05 });
  world.clock.advance(10_000);
  world.network.datagrams.set({ loss: 0 });
  world.clock.advance(6000);
  const copies = copiesOf(world);
  expect(Math.min(...copies)).toBeGreaterThan(100);
  world.clock.advance(10_000);
  expect(copiesOf(world)).toEqual(copies);
});

test("an end that does not know COPY is sent none", async () => {
  const world = await playing({ loss: 0.05 }, { client: { codec: withoutCopies } });
  world.clock.advance(10_000);
  expect(world.player.stats.packetsLost).toBeGreaterThan(0);
  expect(copiesOf(world)).toEqual([0, 0]);
});

test.for([
  ["large packets", { coins: 100 }, 0],
  [
    "a budget that state nearly fills",
    { coins: 22, server: { limits: { maxSendBytesPerSecond: 6500 } } },
    15,
  ],
])("the server holds copies back with %s", async ([, options, most]) => {
  const { clock, player } = await playing({ loss: 0.05 }, options);
  clock.advance(10_000);
  expect(player.stats.packetsLost).toBeGreaterThan(0);
  expect(player.stats.copies).toBeLessThanOrEqual(most);
});

test.for([9000, 12_500])(
  "copies give way on a path of %i bytes a second, which has no room for them",
  async (bytesPerSecond) => {
    const trouble = { loss: 0.05, bytesPerSecond };
    const copied = await playing(trouble, { coins: 22 });
    const single = await playing(trouble, { coins: 22, client: { codec: withoutCopies } });
    expect(copied.ages(120_000).down).toBeLessThan(single.ages(120_000).down + TICK_MS);
    expect(copied.player.stats.copies).toBeGreaterThan(0);
    expect(copied.player.stats.copies).toBeLessThan(150);
  },
);

test("a client's copies take only what its state leaves of the rate limit", async () => {
  const limits = { messagesPerSecond: 80, messageBurst: 80 };
  const { clock, client, ages } = await playing({ loss: 0.05 }, { server: { limits } });
  const single = await playing(
    { loss: 0.05 },
    { server: { limits }, client: { codec: withoutCopies } },
  );
  expect(ages(30_000).up).toBeLessThan(single.ages(30_000).up + TICK_MS / 4);
  expect(client.status).toBe("connected");
  expect(client.stats.copies).toBeGreaterThan(0);
  expect(client.stats.copies).toBeLessThan(300);

  // The burst is still there for a sudden need.
  const before = client.stats.bytesSent;
  client.send("blob", { bytes: new Uint8Array(4000) });
  clock.advance(1);
  expect(client.stats.bytesSent - before).toBeGreaterThan(3000);
});
