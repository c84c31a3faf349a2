import { BitReader, BitWriter } from "@rask/protocol-codec";
import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, field } from "../src";
import { Replica, v1Decoding } from "../src/internal-client.ts";
import { Audience, Schema, v1Encoding, World } from "../src/internal-server.ts";

/** One entity with these fields, and a function that gives what a client then holds of it. */
function replicated(fields, owner) {
  const schema = new Schema(defineGame({ entities: { thing: fields } }));
  const world = new World(schema, { maxEntities: 10, historyTicks: 0 });
  const audience = new Audience(world);
  const [encoder, decoder] = [audience.encoderOf(v1Encoding), v1Decoding.create(schema)];
  const [view, replica, writer] = [audience.add(99), new Replica(schema), new BitWriter()];
  const thing = world.spawn("thing", { owner }).handle;
  const received = () => {
    audience.publish(world.commit(audience.frame.tick + 1));
    view.plan(encoder, Infinity);
    writer.reset();
    view.settle(view.write(encoder, writer, Infinity, false), true);
    replica.apply(decoder.read(new BitReader(writer.finish())), { viewTick: 0, ticksPerFrame: 1 });
    return replica.handles.at(-1).get(thing.id);
  };
  return { thing, received, writer };
}

const tenths = field.fixed({ min: -5, max: 5, step: 0.1 });
const names = field.list(field.string({ maxBytes: 3 }), { maxLength: 2 });

test.for([
  [field.uint(8), 300, 255],
  [field.uint(8), -3, 0],
  [field.uint(32), 2 ** 32 - 1.4, 2 ** 32 - 1],
  [field.int(4), -100, -8],
  [field.int(32), Infinity, 2 ** 31 - 1],
  [field.int(8), -0.2, 0],
  [field.float32(), 0.1, Math.fround(0.1)],
  [field.float32(), -1e300, -3.4028234663852886e38],
  [tenths, 0.31, 0.3],
  [tenths, 7, 5],
  [field.fixed({ min: 10, max: 20, step: 3 }), 20, 19],
  [field.angle(2), 1.5, Math.PI / 2],
  [field.angle(), -Math.PI, Math.PI],
  [field.angle(8), 3.5 * Math.PI, -Math.PI / 2],
  [field.string({ maxBytes: 8 }), "\ufeffa\ud800", "\ufeffa\ufffd"],
  [field.bytes({ maxBytes: 2 }), Buffer.of(1, 2), Uint8Array.of(1, 2)],
  [field.list(tenths, { maxLength: 3 }), [0.04, 9], [0, 5]],
  [field.enum(["only"]), "only", "only"],
  [field.ref(), 2 ** 40, 2 ** 40],
])("assignment stores what clients will see: %o given %o", ([spec, given, stored]) => {
  const { thing, received } = replicated({ value: spec });
  thing.value = given;
  expect(thing.value).toEqual(stored);
  expect(received().value).toEqual(stored);
});

test.for([
  [field.bool(), 1],
  [field.uint(8), "1"],
  [field.float32(), NaN],
  [field.angle(), Infinity],
  [field.enum(["a", "b"]), "c"],
  [field.string({ maxBytes: 3 }), "üü"],
  [field.bytes({ maxBytes: 1 }), Uint8Array.of(1, 2)],
  [field.bytes({ maxBytes: 9 }), [1]],
  [names, ["a", "b", "c"]],
  [names, ["long"]],
  [field.ref(), {}],
])("a wrong value throws, names the field and changes nothing: %o given %o", ([spec, given]) => {
  const { thing } = replicated({ value: spec });
  const before = thing.value;
  expect(() => (thing.value = given)).toThrow(
    expect.objectContaining({ code: "BAD_VALUE", message: expect.stringContaining("thing.value") }),
  );
  expect(thing.value).toEqual(before);
});

test("any number is rounded once, and arrives exactly as stored", () => {
  const bits = fc.integer({ min: 1, max: 32 });
  const range = fc.tuple(
    fc.integer({ min: -9999, max: 9999 }),
    fc.constantFrom(0.001, 0.3, 1 / 3, 7),
  );
  const specs = fc.oneof(
    bits.map(field.uint),
    bits.map(field.int),
    bits.map(field.angle),
    range.map(([min, step]) => field.fixed({ min: min / 10, max: min / 10 + 500, step })),
  );
  const property = fc.property(
    specs,
    fc.double({ min: -2000, max: 2000, noNaN: true }),
    (spec, given) => {
      const { thing, received } = replicated({ value: spec });
      thing.value = given;
      const stored = thing.value;
      thing.value = stored;
      expect([thing.value, received().value]).toEqual([stored, stored]);
    },
  );
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test("only the changed field travels", () => {
  const { thing, received, writer } = replicated({
    name: field.string({ maxBytes: 99 }),
    hit: field.bool(),
  });
  thing.name = "n".repeat(99);
  received();
  thing.hit = true;
  thing.name = "n".repeat(99);
  expect(received()).toEqual({ ...thing });
  expect(writer.bitLength).toBeLessThanOrEqual(24);
});

test("a list or bytes cannot be changed in place without anyone knowing", () => {
  const { thing } = replicated({ names, data: field.bytes({ maxBytes: 2 }) });
  thing.data = Uint8Array.of(1);
  thing.data[0] = 2;
  expect(thing.data).toEqual(Uint8Array.of(1));
  expect(() => thing.names.push("a")).toThrow(TypeError);
});

test.for([99, 5])("an entity with 70 fields keeps its private ones apart (owner %i)", (owner) => {
  const specOf = (at) => (at % 3 ? field.uint(8) : field.private(field.uint(8)));
  const fields = Object.fromEntries(Array.from({ length: 70 }, (_, at) => [`f${at}`, specOf(at)]));
  const { thing, received } = replicated(fields, owner);
  Object.entries(fields).forEach(([name, spec], at) => {
    thing[name] = at + 1;
    expect(received()[name]).toBe(spec.private && owner !== 99 ? undefined : at + 1);
  });
});

test.for([
  [{ entities: { a: { id: field.bool() } } }, "a.id is a reserved name"],
  [{ entities: { a: { owner: field.bool() } } }, "a.owner is a reserved name"],
  [{ input: { text: field.string({ maxBytes: 1100 }) } }, "input must fit 1024 bytes"],
  [{ state: { a: field.uint(33) } }, "state.a needs bits"],
  [{ state: { a: field.string() } }, "state.a needs maxBytes"],
  [{ state: { a: field.uint } }, "state.a is not a field"],
  [{ state: { a: field.private(field.bool()) } }, "cannot be private"],
  [{ state: { a: field.fixed({ min: 1, max: 0, step: 1 }) } }, "min below max"],
  [{ state: { a: field.enum(["x", "x"]) } }, "different names"],
  [{ state: { a: field.list(names, { maxLength: 1 }) } }, "Use field.array"],
  [{ unreliable: ["puff"] }, "puff is not an event"],
  [{ entity: {} }, "entity is no part of a game"],
])("a bad definition is refused: %o", ([game, text]) => {
  expect(() => defineGame(game)).toThrow(
    expect.objectContaining({ code: "BAD_DEFINITION", message: expect.stringContaining(text) }),
  );
});
