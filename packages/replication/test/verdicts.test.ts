// A view against any verdicts that a detector could give, without a link in between.
import { createRandom } from "@rask/netsim";
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { field } from "../src";
import { Replica, v1Decoding } from "../src/internal-client.ts";
import { Audience, Schema, v1Encoding, World } from "../src/internal-server.ts";

const wide = field.uint(32);
const schema = new Schema({ entities: { thing: { a: wide, b: wide, c: field.private(wide) } } });

function play(seed) {
  const random = createRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const world = new World(schema, { maxEntities: 1000, historyTicks: 0 });
  const audience = new Audience(world);
  const [encoder, decoder] = [audience.encoderOf(v1Encoding), v1Decoding.create(schema)];
  const [view, replica, writer] = [audience.add(1), new Replica(schema), new BitWriter()];
  const [lossShare, lag] = [pick([0, 0.02, 0.3]), pick([0, 1, 5])];
  const things = () => [...world.entities.thing.values()];
  const inFlight = [];
  let shared = 0;

  for (let tick = 1; tick <= 260; tick++) {
    const troubled = tick <= 200;
    for (let count = troubled ? Math.floor(random() * 5) : 0; count > 0; count--) {
      const [thing, roll] = [pick(things()), random()];
      if (!thing || roll < 0.08) world.spawn("thing", { a: tick, owner: pick([1, 2]) });
      else if (roll < 0.12) world.despawn(world.byId(thing.id));
      else if (roll < 0.14) thing.owner = pick([1, 2]);
      else thing[pick(["a", "b", "c"])] = tick;
    }
    audience.publish(world.commit(tick));

    // A header's acknowledgements are reported before its losses.
    const due = inFlight.splice(0, random() < 0.3 ? 0 : inFlight.length - (troubled ? lag : 0));
    for (const acked of [true, false]) {
      for (const packet of due) if (packet.acked === acked) view.settle(packet.receipt, acked);
    }
    const packets = troubled ? pick([0, 1, 9, 9, 9, 9, 9, 9]) : 9;
    view.plan(encoder, packets * 50);
    for (let count = 0; count < packets && view.pending; count++) {
      writer.reset();
      const receipt = view.write(encoder, writer, 400, troubled && tick % 70 > 60);
      const arrived = !troubled || random() >= lossShare;
      const time = { viewTick: 0, ticksPerFrame: 1 };
      if (arrived) replica.apply(decoder.read(new BitReader(writer.finish())), time);
      inFlight.push({ receipt, acked: arrived && (!troubled || random() >= lossShare) });
      if (receipt.shared) shared++;
    }
  }

  const visible = things().map((thing) => [
    thing.id,
    { ...thing, c: thing.owner === 1 ? thing.c : undefined },
  ]);
  expect(Object.fromEntries(replica.handles.at(-1)), `seed ${seed}`).toEqual(
    Object.fromEntries(visible),
  );
  expect(view.pending, `seed ${seed}`).toBe(false);
  expect([...view.shown()].length).toBe(world.records.size);
  return shared;
}

test("the client ends with the server's values after true and false losses on either path", () => {
  let shared = 0;
  for (let seed = 1; seed <= 500; seed++) shared += play(seed);
  expect(shared).toBeGreaterThan(10_000);
});

test("a peer that acknowledges nothing costs no more than the world, and catches up later", () => {
  const world = new World(schema, { maxEntities: 1000, historyTicks: 0 });
  const audience = new Audience(world);
  const [encoder, decoder] = [audience.encoderOf(v1Encoding), v1Decoding.create(schema)];
  const [view, replica, writer] = [audience.add(1), new Replica(schema), new BitWriter()];
  const things = [];
  const step = (tick, acknowledges) => {
    audience.publish(world.commit(tick));
    view.plan(encoder, 1e6);
    const receipts = [];
    while (view.pending) {
      writer.reset();
      receipts.push(view.write(encoder, writer, 8000, false));
      replica.apply(decoder.read(new BitReader(writer.finish())), { viewTick: 0 });
    }
    for (const receipt of receipts) view.settle(receipt, acknowledges);
  };

  for (let tick = 1; tick <= 60; tick++) {
    for (const old of things.splice(0, things.length - 500)) world.despawn(old);
    for (let count = 0; count < 100; count++) things.push(world.spawn("thing"));
    step(tick, false);
  }
  expect([...view.shown()].length).toBeLessThan(3500);

  for (const tick of [61, 62]) step(tick, true);
  expect([...replica.handles.at(-1).keys()].sort()).toEqual(things.map(({ id }) => id).sort());
});

test("a packet's writer may come from another copy of the codec", async () => {
  const other = await import("../../protocol-codec/src/bit-writer.ts?copy");
  expect(other.BitWriter).not.toBe(BitWriter);
  const world = new World(schema, { maxEntities: 1, historyTicks: 0 });
  const audience = new Audience(world);
  const [view, writer] = [audience.add(1), new other.BitWriter()];
  world.spawn("thing", { a: 5, b: 6 });
  audience.publish(world.commit(1));
  view.write(audience.encoderOf(v1Encoding), writer, 8000, false);
  const { updates } = v1Decoding.create(schema).read(new BitReader(writer.finish()));
  expect(updates.at(-1).values).toEqual([0, 5, 6, undefined]);
});
