import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { field } from "../src";
import { GONE, WHOLE } from "../src/format/downlink.ts";
import { Replica, v1Decoding } from "../src/internal-client.ts";
import { Audience, Schema, v1Encoding, World } from "../src/internal-server.ts";

const schema = new Schema({ entities: { coin: { x: field.uint(8), y: field.uint(8) } } });

/** A format that has nothing of v1: a packet's state is JSON. */
const jsonEncoding = {
  name: "json",
  create() {
    let writer, state;
    const add = ({ id, shape, owner, values }, mask) => {
      const sent = values.map((value, at) => (mask & (1 << at) ? value : null));
      const whole = (mask & WHOLE) !== 0;
      state.updates.push({ id, type: shape.index, whole, owner, sent, gone: mask === GONE });
      return true;
    };
    return {
      add,
      startFrame() {},
      bitsOf: ({ entities }) => 500 * entities.length,
      begin: (given, _, { mark }) => ([writer, state] = [given, { tick: mark.tick, updates: [] }]),
      addShared: ({ entities, masks }) => entities.map((one, at) => add(one, masks[at])).length,
      end: () => writer.text(JSON.stringify(state)),
    };
  },
};
const jsonDecoder = {
  read(reader) {
    const { tick, updates } = JSON.parse(reader.text());
    const updateOf = ({ type, sent, gone, ...update }) => ({
      ...update,
      shape: schema.types[type],
      values: gone ? undefined : sent.map((value) => value ?? undefined),
    });
    return { tick, updates: updates.map(updateOf) };
  },
};

test("peers of one world can each have a format of their own", () => {
  const world = new World(schema, { maxEntities: 10, historyTicks: 0 });
  const audience = new Audience(world);
  const peers = [
    [v1Encoding, v1Decoding.create(schema)],
    [jsonEncoding, jsonDecoder],
  ].map(([format, decoder], at) => ({
    encoder: audience.encoderOf(format),
    view: audience.add(100 + at),
    replica: new Replica(schema),
    decoder,
  }));
  function held(tick) {
    audience.publish(world.commit(tick));
    return peers.map(({ encoder, decoder, view, replica }) => {
      const writer = new BitWriter();
      view.plan(encoder, 1000);
      view.settle(view.write(encoder, writer, 8000, false), true);
      const state = decoder.read(new BitReader(writer.finish()));
      replica.apply(state, { viewTick: 0, ticksPerFrame: 1 });
      return [...replica.handles.at(-1).values()];
    });
  }

  const [first, second] = [1, 2].map((x) => world.spawn("coin", { x }));
  expect(held(1)).toEqual(
    Array(2).fill([
      { x: 1, y: 0 },
      { x: 2, y: 0 },
    ]),
  );
  second.handle.y = 5;
  world.despawn(first);
  world.spawn("coin", { x: 3 });
  expect(held(2)).toEqual(
    Array(2).fill([
      { x: 2, y: 5 },
      { x: 3, y: 0 },
    ]),
  );
});
