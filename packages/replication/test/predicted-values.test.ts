// Numbers of every kind through the second format, to peers that share one encoder and little else.
import { isDeepStrictEqual } from "node:util";
import { createRandom } from "@rask/netsim";
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { defineGame, field } from "../src";
import { Replica, v2Decoding } from "../src/internal-client.ts";
import { Audience, FilterInterest, Schema, v2Encoding, World } from "../src/internal-server.ts";

const KINDS = [
  [field.uint(5), 32],
  [field.uint(32), 2 ** 32],
  [field.int(16), 2 ** 15],
  [field.fixed({ min: -7, max: 300, step: 0.03 }), 300],
  [field.angle(9), 20],
  [field.float32(), 1],
  [field.float32(), 1e38],
  [field.float64(), 1e6],
];
const TROUBLED_TICKS = 150;

/** A peer and its path. As a link does, it takes packets for losable until a loss is behind it. */
function peerOf(audience, player, { random, pick }, check) {
  const groups = new Set();
  const view = audience.add(player, undefined, () => groups);
  const encoder = audience.encoderOf(v2Encoding);
  const { schema } = audience.world;
  const [decoder, replica, writer] = [
    v2Decoding.create(schema),
    new Replica(schema),
    new BitWriter(),
  ];
  const [lag, lossShare] = [pick([0, 1, 4, 40]), pick([0, 0, 0.03, 0.4])];
  const [limitBits, turns] = [pick([2500, 8700]), pick([[9], [9], [0, 1, 1, 9]])];
  const laneTicks = pick([0, 30, 70]);
  const inFlight = [];
  let lossyUntil = 0;

  function step(tick, counts) {
    const troubled = tick <= TROUBLED_TICKS;
    const late = inFlight.filter((packet) => packet.tick + (troubled ? lag : 0) < tick).length;
    const due = inFlight.splice(0, late);
    for (const acked of [true, false]) {
      for (const packet of due) if (packet.acked === acked) view.settle(packet.receipt, acked);
    }
    if (due.some(({ acked }) => !acked) || (troubled && tick % 70 < laneTicks)) lossyUntil = tick;
    const lossy = tick <= lossyUntil || inFlight[0]?.tick <= lossyUntil;
    const packets = troubled ? pick(turns) : 9;
    view.plan(encoder, (packets * limitBits) / 8);
    for (let count = 0; count < packets && view.pending; count++) {
      writer.reset();
      const receipt = view.write(encoder, writer, limitBits, lossy);
      const bytes = writer.finish();
      if (writer.bitLength > limitBits) counts.tooLong++;
      // Even an ordered stream loses packets here, which a real one does only at its end.
      const arrived = !troubled || random() >= lossShare;
      const isRead = arrived && decoder.canRead(new BitReader(bytes));
      inFlight.push({ tick, receipt, acked: isRead && (!troubled || random() >= lossShare / 4) });
      if (arrived && !isRead) counts.refused++;
      if (!isRead) continue;
      const reader = new BitReader(bytes);
      const downlink = decoder.read(reader);
      reader.end();
      expect(downlink.tick).toBe(tick);
      for (const [kind, entity] of replica.apply(downlink, { viewTick: 0, ticksPerFrame: 1 })) {
        if (kind !== "despawn") check(entity.handle);
      }
      if (receipt.shared) counts.shared++;
    }
  }
  return { player, groups, replica, step, isSettled: () => !view.pending && !inFlight[0] };
}

function play(seed, counts) {
  const random = createRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const kinds = Array.from({ length: pick([3, 3, 34]) }, () => pick(KINDS));
  const numbers = Object.fromEntries(kinds.map(([spec], at) => [`n${at}`, spec]));
  const [first] = kinds[0];
  const fields = {
    ...numbers,
    at: field.struct({ x: first, deep: field.struct({ y: first }) }),
    own: field.private(first),
    team: field.groupOnly(first),
    name: field.string({ maxBytes: 4 }),
  };
  const schema = new Schema(defineGame({ entities: { thing: fields } }));
  const world = new World(schema, { maxEntities: 99, historyTicks: 0 });
  const audience = new Audience(world);
  const hidden = new Set();
  const interest = new FilterInterest(world, (player, { id }) => !hidden.has(100 * id + player));
  let hides = false;

  const expected = ({ player, groups }, { handle, owner, group }) => ({
    ...handle,
    at: { x: handle.at.x, deep: { y: handle.at.deep.y } },
    own: owner === player ? handle.own : undefined,
    team: owner === player || groups.has(group) ? handle.team : undefined,
  });
  const peers = [1, 2, 3].map((player, at) =>
    peerOf(audience, player, { random, pick }, (held) => {
      if (held.id === undefined) return;
      const [ours, theirs] = [{ ...held }, expected(peers[at], world.byId(held.id))];
      if (!isDeepStrictEqual(ours, theirs)) expect(ours, `seed ${seed}`).toEqual(theirs);
      counts.checked++;
    }),
  );

  /** Each number rests, glides, trembles or leaps, and now and then takes up another of these. */
  const movers = new Map();
  function moverOf(holder, name, range) {
    let [value, speed, noise] = [0, 0, 0];
    return () => {
      if (random() < 0.08) speed = pick([0, 0, 0.001, 0.04]) * range * (random() - 0.5);
      if (random() < 0.05) noise = pick([0, 0, 0, 0.001, 2]) * range;
      value = (value + speed + noise * (random() - 0.5)) % range;
      holder[name] = value;
    };
  }
  function spawn() {
    const record = world.spawn("thing", { owner: pick([1, 2, undefined]) });
    const { handle } = record;
    const places = [
      [handle.at, "x"],
      [handle.at.deep, "y"],
      [handle, "own"],
      [handle, "team"],
    ];
    const all = [
      ...kinds.map(([, range], at) => moverOf(handle, `n${at}`, range)),
      ...places.map(([holder, name]) => moverOf(holder, name, kinds[0][1])),
    ];
    movers.set(
      record,
      all.filter(() => random() < 0.5),
    );
  }
  const toggle = (set, member) => set.delete(member) || set.add(member);
  const upheavals = [
    (record) => movers.delete(record) && world.despawn(record),
    (record) => (record.handle.owner = pick([1, 2, 3])),
    (record) => record.setGroup(pick(["red", undefined])),
    (record) => (record.handle.name = pick(["", "Ann", "Bob"])),
    (record) => toggle(hidden, 100 * record.id + pick([1, 2, 3])),
    () => toggle(pick(peers).groups, "red"),
    () => {
      if (random() < 0.3) hides = !hides;
      audience.setInterest(hides ? interest : undefined);
    },
    // Ids far apart take other codes than close ones.
    () => Array.from({ length: pick([1, 9, 5000]) }, () => world.newId()),
  ];

  for (let tick = 1; tick <= TROUBLED_TICKS || !peers.every((peer) => peer.isSettled()); tick++) {
    if (tick <= TROUBLED_TICKS) {
      while (movers.size < 8) spawn();
      if (random() < 0.4) pick(upheavals)(pick([...movers.keys()]));
      if (tick % 50 < 45) for (const all of movers.values()) for (const move of all) move();
    }
    audience.publish(world.commit(tick));
    for (const peer of peers) peer.step(tick, counts);
    expect(tick, `seed ${seed}`).toBeLessThan(TROUBLED_TICKS + 20);
  }
  for (const peer of peers) {
    const shown = [...movers.keys()].filter(
      ({ id, owner }) => !hides || owner === peer.player || !hidden.has(100 * id + peer.player),
    );
    expect(Object.fromEntries(peer.replica.handles.at(-1)), `seed ${seed}`).toEqual(
      Object.fromEntries(shown.map((record) => [record.id, expected(peer, record)])),
    );
  }
}

test("every value that a peer applies is exact, whatever is lost, late, hidden or handed over", () => {
  const counts = { checked: 0, refused: 0, shared: 0, tooLong: 0 };
  for (let seed = 1; seed <= Number(process.env.RASK_SEEDS ?? 20); seed++) play(seed, counts);
  // In this one, a shared change fits a packet that has no room left for the same entity whole.
  play(108, counts);
  expect(counts.tooLong).toBe(0);
  expect(counts.checked).toBeGreaterThan(20_000);
  expect(counts.refused).toBeGreaterThan(100);
  expect(counts.shared).toBeGreaterThan(200);
});
