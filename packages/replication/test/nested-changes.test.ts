// Random nested state through a view, over a path that loses packets and verdicts that lie.
import { createRandom } from "@rask/netsim";
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { plain, randomState, textOf } from "../../../test/replication/support/random-state.ts";
import { defineGame } from "../src";
import { Replica, v1Decoding, v2Decoding } from "../src/internal-client.ts";
import { Audience, Schema, v1Encoding, v2Encoding, World } from "../src/internal-server.ts";

function play(seed, encoding, decoding) {
  const random = createRandom(seed);
  const { spec, value, edit, pick, below } = randomState(random);
  const room = pick([8, 40, 40, 1500]);
  const fields = { a: spec(room, ["array", "map", "struct"]), b: spec(room), c: spec(1) };
  const schema = new Schema(defineGame({ entities: { thing: fields } }));
  const world = new World(schema, { maxEntities: 9, historyTicks: 0 });
  const audience = new Audience(world);
  const [encoder, decoder] = [audience.encoderOf(encoding), decoding.create(schema)];
  const [view, replica, writer] = [audience.add(1), new Replica(schema), new BitWriter()];
  const model = { a: value(fields.a), b: value(fields.b), c: value(fields.c) };
  const thing = world.spawn("thing", plain(model)).handle;
  const [lossShare, lag] = [pick([0.05, 0.5]), pick([0, 1, 5])];
  const truth = [];
  const inFlight = [];
  const counts = { pieces: 0, versions: 0 };
  let [lossy, isCut, newest] = [false, false, 0];

  for (let tick = 1; tick <= 100 || view.pending || inFlight.length > 0; tick++) {
    const troubled = tick <= 100;
    for (let count = troubled ? below(4) : 0; count > 0; count--) {
      const name = pick(["a", "a", "b", "c"]);
      edit(fields[name], name, thing, model);
    }
    truth[tick] = troubled ? textOf(model) : truth[100];
    if (tick % 20 === 0) expect(textOf({ ...thing }), `seed ${seed}`).toBe(truth[tick]);
    audience.publish(world.commit(tick));

    // A stream loses only its end, and packets count as losable until all such have their verdicts.
    const due = inFlight.splice(0, inFlight.length - (troubled && !isCut ? lag * 3 : 0));
    for (const acked of [true, false]) {
      for (const packet of due) if (packet.acked === acked) view.settle(packet.receipt, acked);
    }
    const loses = troubled && (tick + seed * 7) % 50 > 25;
    lossy = loses || (lossy && inFlight.length > 0);
    isCut = troubled && random() < 0.05;
    const packets = troubled ? pick([0, 1, 3, 9]) : 9;
    view.plan(encoder, packets * 1000);
    for (let count = 0; count < packets && view.pending; count++) {
      writer.reset();
      const receipt = view.write(encoder, writer, 8700, lossy);
      const arrived = !isCut && !(loses && random() < lossShare);
      inFlight.push({ receipt, acked: arrived && (!troubled || random() > 0.05) });
      counts.pieces += receipt.queued?.pieces?.length ?? 0;
      if (!arrived) continue;
      const downlink = decoder.read(new BitReader(writer.finish()));
      replica.apply(downlink, { viewTick: 0, ticksPerFrame: 1 });
      const held = replica.handles.at(-1).get(thing.id);
      const heldTick = held && replica.entityOf(held).tick;
      if (!held || heldTick === newest) continue;
      expect(heldTick, `seed ${seed}`).toBeGreaterThan(newest);
      expect(textOf({ ...held }), `seed ${seed}, tick ${tick}`).toBe(truth[(newest = heldTick)]);
      counts.versions++;
    }
    expect(tick, `seed ${seed}`).toBeLessThan(300);
  }
  expect(textOf({ ...replica.handles.at(-1).get(thing.id) }), `seed ${seed}`).toBe(textOf(model));
  return counts;
}

test.for([
  ["v1", v1Encoding, v1Decoding],
  ["v2", v2Encoding, v2Decoding],
])(
  "in %s a replica holds exactly what the world had at the tick that it names",
  ([, ...format]) => {
    const total = { pieces: 0, versions: 0 };
    for (let seed = 1; seed <= Number(process.env.RASK_SEEDS ?? 40); seed++) {
      const { pieces, versions } = play(seed, ...format);
      total.pieces += pieces;
      total.versions += versions;
    }
    expect(total.pieces).toBeGreaterThan(50);
    expect(total.versions).toBeGreaterThan(1000);
  },
);
