// Views whose budget holds a part of each frame, without a link in between.
import { createRandom } from "@rask/netsim";
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { describe, expect, test, vi } from "vitest";
import { field } from "../src";
import { Replica, v1Decoding, v2Decoding } from "../src/internal-client.ts";
import {
  Audience,
  FilterInterest,
  PLAYER_TYPE,
  Schema,
  SEAT_TYPE,
  v1Encoding,
  v2Encoding,
  World,
} from "../src/internal-server.ts";

const wide = field.uint(24);
const schema = new Schema({
  state: { clock: wide },
  entities: {
    thing: {
      stamp: wide,
      x: wide,
      at: field.struct({ y: wide, z: wide }),
      secret: field.private(wide),
      team: field.groupOnly(wide),
      bag: field.array(wide, { maxLength: 600 }),
    },
  },
});
const THING = PLAYER_TYPE + 1;

describe.for([
  ["v1", v1Encoding, v1Decoding],
  ["v2", v2Encoding, v2Decoding],
])("%s", ([, encoding, decoding]) => {
  function stage(count) {
    const world = new World(schema, { maxEntities: 5000, historyTicks: 0 });
    const audience = new Audience(world);
    const [encoder, writer] = [audience.encoderOf(encoding), new BitWriter()];
    const things = () => [...world.entities.thing.values()];
    const publish = () => audience.publish(world.commit(world.openFrame));
    function join() {
      const id = world.newId();
      const [groups, replica, decoder] = [new Set(), new Replica(schema), decoding.create(schema)];
      const seat = world.create(SEAT_TYPE, id, {}, id).handle;
      const state = world.create(PLAYER_TYPE, id, {}, id).handle;
      const view = audience.add(id, undefined, () => groups);
      function send(budgetBytes, { lossy = false, arrives = () => true, limitBits = 2000 } = {}) {
        const packets = [];
        for (view.plan(encoder, budgetBytes); budgetBytes > 0 && view.pending;) {
          writer.reset();
          const receipt = view.write(encoder, writer, limitBits, lossy);
          const bytes = writer.finish();
          const arrived = arrives() && (decoder.canRead?.(new BitReader(bytes)) ?? true);
          const downlink = arrived && decoder.read(new BitReader(bytes));
          if (arrived) replica.apply(downlink, { viewTick: 0, ticksPerFrame: 1 });
          packets.push({ receipt, arrived, updates: downlink ? downlink.updates : [] });
          budgetBytes -= bytes.length;
        }
        return packets;
      }
      return { id, seat, state, groups, view, replica, send, things: replica.handles[THING] };
    }
    const first = join();
    for (let at = 0; at < count; at++) world.spawn("thing");
    /** All things move, and every packet is acknowledged. Returns the ids that were sent. */
    function step(budgetBytes, moving = things()) {
      for (const thing of moving) thing.x = (world.openFrame ** 2 * 7919 + thing.id) % 2 ** 24;
      publish();
      const packets = first.send(budgetBytes, { limitBits: Math.min(2000, 8 * budgetBytes + 150) });
      for (const { receipt } of packets) first.view.settle(receipt, true);
      return packets.flatMap(({ updates }) => updates.map(({ id }) => id));
    }
    return { world, audience, encoder, things, publish, join, first, step };
  }

  function play(seed) {
    const random = createRandom(seed);
    const below = (count) => Math.floor(random() * count);
    const pick = (items) => items[below(items.length)];
    const { world, audience, things, publish, join, first } = stage(pick([90, 200]));
    const peers = [first, join(), join()];
    for (const peer of peers) {
      const [lossShare, lag] = [pick([0, 0, 0.003, 0.03]), pick([0, 1, 4])];
      Object.assign(peer, { lossShare, lag, inFlight: [], barrier: 0, stamps: new Map() });
    }
    const show = ({ x, at, bag }) => `${x} ${at.y} ${at.z} ${bag.length} ${bag[0]}`;
    /** By id and stamp, what a thing's public fields were. */
    const truth = new Map();
    const stampsIn = [];
    const oddities = [
      () => world.spawn("thing", { owner: pick([undefined, pick(peers).id]) }),
      (thing) => world.despawn(world.byId(thing.id)),
      (thing) => (thing.owner = pick([undefined, undefined, pick(peers).id])),
      (thing) => (world.byId(thing.id).priority = pick([0.5, 1, 1, 4])),
      (thing) => (thing.secret = below(1000)),
      (thing) => (thing.team = below(1000)),
      (thing) => world.byId(thing.id).setGroup(pick(["red", undefined])),
      (thing) => (thing.at.z += 1 + below(9)),
      (thing) => (thing.bag = Array.from({ length: random() < 0.1 ? 600 : 2 }, () => below(1e6))),
      () => random() < 0.2 && (pick(peers).groups.delete("red") || pick(peers).groups.add("red")),
      () => (pick(peers).seat.away = random() < 0.5),
      () => world.state.handle.clock++,
    ];
    const broken = [];
    let [movingShare, lapPackets] = [1, 0];

    for (let tick = 1; tick <= 150; tick++) {
      const troubled = tick <= 110;
      if (tick % 20 === 0) movingShare = pick([0, 0.05, 0.8, 1, 1]);
      if (troubled) {
        for (const thing of things()) {
          if (random() >= movingShare) continue;
          thing.x += 50 + below(3);
          if (thing.id % 3 === 0) thing.at.y += 7;
        }
        for (const { state } of peers) if (random() < movingShare) state.x++;
        for (let count = below(4); count > 0; count--) pick(oddities)(pick(things()));
        if (seed % 5 === 0 && tick === 60)
          audience.setInterest(new FilterInterest(world, () => true));
        if (seed % 5 === 0 && tick === 65) audience.setInterest(undefined);
      }
      for (const thing of things()) {
        if (truth.get(`${thing.id} ${thing.stamp}`) === show(thing)) continue;
        truth.set(`${thing.id} ${(thing.stamp = tick)}`, show(thing));
      }
      stampsIn[tick] = things().map(({ id, stamp }) => [id, stamp]);
      publish();

      for (const peer of peers) {
        const { view, inFlight, lossShare, stamps } = peer;
        // A header's acknowledgements are reported before its losses.
        const waits = troubled && inFlight.every(({ arrived }) => arrived);
        const due = inFlight.splice(0, inFlight.length - (waits ? peer.lag : 0));
        for (const acked of [true, false]) {
          for (const packet of due) if (packet.acked === acked) view.settle(packet.receipt, acked);
        }
        if (tick % 15 === 1) peer.budgetBytes = pick([60, 300, 500, 900, 5000]);
        const budgetBytes = !troubled ? 1500 : random() < 0.05 ? 0 : peer.budgetBytes;
        const lossy = seed % 3 === 0 && tick % 50 > 44;
        const survives = () => !troubled || random() >= lossShare;
        // A stream loses nothing but its end. The server hears of that before it sends again.
        let isCut = false;
        const arrives = () => (lossy ? survives() : !(isCut ||= !survives()));
        for (const { receipt, arrived, updates } of peer.send(budgetBytes, { lossy, arrives })) {
          inFlight.push({ receipt, arrived, acked: arrived && survives() });
          if (!arrived && lossShare === 0) broken.push(`a packet is unreadable in ${tick}`);
          if (receipt.isOfLap) lapPackets++;
          if (receipt.isOfLap && arrived && updates.length === 0) broken.push("an empty packet");
        }
        for (const [id, thing] of peer.things) {
          if (truth.get(`${id} ${thing.stamp}`) !== show(thing))
            broken.push(`${id} is torn in ${tick}`);
          if (thing.stamp < stamps.get(id)) broken.push(`${id} went back in ${tick}`);
          stamps.set(id, thing.stamp);
        }
        peer.barrier ||= tick;
        if (lossShare > 0 || !view.holds(peer.barrier)) continue;
        for (const [id, stamp] of stampsIn[peer.barrier]) {
          // A change of group takes an entity out of view for a moment.
          if (world.byId(id) && !(stamps.get(id) >= stamp))
            broken.push(`${id} is not held in ${tick}`);
        }
        peer.barrier = 0;
      }
    }

    expect(broken.slice(0, 3), `seed ${seed}`).toEqual([]);
    for (const { id, groups, view, replica, things: held } of peers) {
      const visible = things().map((thing) => {
        const isOwn = thing.owner === id;
        const team = isOwn || groups.has(world.byId(thing.id).group) ? thing.team : undefined;
        return [thing.id, [show(thing), isOwn ? thing.secret : undefined, team]];
      });
      const got = [...held].map(([key, it]) => [key, [show(it), it.secret, it.team]]);
      expect(Object.fromEntries(got), `seed ${seed}`).toEqual(Object.fromEntries(visible));
      for (const other of peers) {
        expect(replica.handles[SEAT_TYPE].get(other.id).away).toBe(other.seat.away);
        if (other.id !== id)
          expect(replica.handles[PLAYER_TYPE].get(other.id).x).toBe(other.state.x);
      }
      expect([view.pending, view.holds(150)], `seed ${seed}`).toEqual([false, true]);
    }
    return lapPackets;
  }

  test("no entity is torn or goes back, and all end right, through losses and changes of budget", () => {
    let lapPackets = 0;
    for (let seed = 1; seed <= 10; seed++) lapPackets += play(seed);
    expect(lapPackets).toBeGreaterThan(1000);
  });

  test.for([
    ["a few", 60, 20],
    ["many", 400, 130],
  ])("among %s, each is sent as often as its priority says", ([, count, budgetBytes]) => {
    const { world, things, first, step } = stage(count);
    const [quick, slow, own, ...others] = things();
    world.byId(quick.id).priority = 4;
    world.byId(slow.id).priority = 0.25;
    own.owner = first.id;
    step(Infinity);
    const ids = Array.from({ length: 400 }, () => step(budgetBytes)).flat();
    const timesOf = ({ id }) => ids.filter((each) => each === id).length;
    const times = others.map(timesOf);
    const usual = Math.min(...times);
    expect(usual).toBeGreaterThan(15);
    expect(Math.max(...times)).toBeLessThan(1.3 * usual);
    expect(timesOf(slow) / usual).toBeCloseTo(0.25, 1);
    expect(timesOf(quick) / usual).toBeGreaterThan(3);
    expect(timesOf(own)).toBeGreaterThan(timesOf(quick));
  });

  test.for([
    ["one that was caught up", Infinity],
    ["one that never was", 100],
  ])("a priority that is raised during the wait counts at once, in %s", ([, firstBudget]) => {
    const { world, things, step } = stage(1000);
    step(firstBudget);
    for (let tick = 0; tick < 200; tick++) step(100);
    const sent = step(100);
    const waiting = things().find(({ id }) => id === sent.at(-1) - 5) ?? things().at(-1);
    step(100);
    step(100, []);
    world.byId(waiting.id).priority = 1000;
    expect(step(100, [])).toContain(waiting.id);
  });

  test.for([
    ["was caught up", Infinity],
    ["never was", 1000],
  ])("a view that %s does no work for each entity", ([, firstBudget]) => {
    const { encoder, first, step } = stage(1000);
    step(firstBudget);
    for (let tick = 0; tick < 60; tick++) step(1000);
    const spies = [vi.spyOn(encoder, "add"), vi.spyOn(first.view, "enqueue")];
    for (let tick = 0; tick < 10; tick++) expect(step(1000).length).toBeGreaterThan(100);
    expect(spies.map(({ mock }) => mock.calls.length)).toEqual([0, 0]);
  });

  test("an entity that leaves the lap for one change costs the others nothing", () => {
    const { encoder, things, step } = stage(300);
    step(Infinity);
    for (let tick = 0; tick < 10; tick++) step(300);
    const add = vi.spyOn(encoder, "add");
    things()[7].bag.push(1);
    for (let tick = 0; tick < 30; tick++) step(300);
    expect([...new Set(add.mock.calls.map(([{ id }]) => id))]).toEqual([things()[7].id]);
  });

  const places = (things) => [...things].map(({ id, x }) => [id, x]);

  test("what the last packets of a lap carried is repaired", () => {
    const { things, publish, first, step } = stage(300);
    step(Infinity);
    step(100);
    publish();
    const lost = first.send(Infinity, { arrives: () => false });
    for (const { receipt } of lost) first.view.settle(receipt, false);
    step(Infinity, []);
    expect(places(first.things.values())).toEqual(places(things()));
  });

  test("a lap builds on no frame in which the peer was sent nothing", () => {
    const { world, things, first, step } = stage(300);
    step(Infinity);
    step(100);
    // This one waits, and so the lap stays though all else is sent.
    world.spawn("thing").priority = 1e-6;
    world.spawn("thing", { bag: Array(600).fill(1) }).priority = 1e-3;
    while (first.things.get(things()[299].id).x !== things()[299].x) step(100, []);
    step(0, []);
    for (const thing of things()) thing.x++;
    step(Infinity, []);
    expect(places(first.things.values()).sort()).toEqual(places(things()).sort());
  });
});
