// Random definitions, values and edits. Each edit is also made on a plain model, which says what
// the language's own arrays and maps would hold.
import { field } from "@rask/replication";

export function randomState(random) {
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const TEXTS = ["", "a", "__proto__", "constructor", "é🦊", "length", "0"];
  const key = () =>
    pick([field.string({ maxBytes: 12 }), field.uint(5), field.enum(["p", "q", "r"]), field.ref()]);
  const scalar = () =>
    pick([
      key(),
      field.bool(),
      field.int(9),
      field.float64(),
      field.fixed({ min: 0, max: 50, step: 0.5 }),
      field.bytes({ maxBytes: 4 }),
      field.json({ maxBytes: 60 }),
      field.list(field.uint(3), { maxLength: 3 }),
    ]);

  /** `room` is about how many values it may hold. */
  function spec(room, kinds = ["scalar", "struct", "array", "array", "map", "optional"]) {
    const count = 2 + below(room / 2);
    switch (room < 3 ? "scalar" : pick(kinds)) {
      case "struct":
        return field.struct({ a: spec(room / 2), b: spec(room / 2), constructor: scalar() });
      case "array":
        return field.array(spec(room / count), { maxLength: count });
      case "map":
        return field.map(key(), spec(room / count), { maxSize: count });
      case "optional":
        return field.optional(spec(room - 1));
      default:
        return scalar();
    }
  }

  const some = (max, make) => Array.from({ length: below(max + 1) }, make);
  const values = {
    bool: () => random() < 0.5,
    uint: ({ bits }) => below(2 ** bits),
    int: () => below(400) - 200,
    float64: () => random() * 1e15,
    fixed: () => below(100) / 2,
    enum: ({ names }) => pick(names),
    ref: () => below(9) || null,
    string: () => (random() < 0.3 ? pick(TEXTS) : `k${below(40)}`),
    bytes: () => Uint8Array.from(some(4, () => below(256))),
    json: () => pick([null, 1, [], {}, { [pick(TEXTS)]: [below(9), pick(TEXTS)] }]),
    list: ({ item }) => some(3, () => value(item)),
    array: ({ item, maxLength }) => some(maxLength, () => value(item)),
    map: ({ key, item, maxSize }) => new Map(some(maxSize, () => [value(key), value(item)])),
    optional: ({ item }) => (random() < 0.3 ? null : value(item)),
    struct: ({ fields }) =>
      Object.fromEntries(Object.entries(fields).map(([name, each]) => [name, value(each)])),
  };
  const value = (spec) => values[spec.kind](spec);

  function arrayEdit({ item, maxLength }, { length }) {
    const [at, count, one] = [below(length + 1), below(3), value(item)];
    const more = some(Math.min(3, maxLength - length), () => value(item));
    return pick([
      (array) => array.push(...plain(more)),
      (array) => array.push(...plain(more)),
      (array) => array.unshift(...plain(more)),
      (array) => array.pop(),
      (array) => array.shift(),
      (array) => array.splice(at, count, ...plain(more)),
      (array) => array.splice(-count, 1),
      (array) => Array.prototype.splice.call(array, at, count),
      (array) => (array.length = Math.max(0, length - count)),
      (array) => length > 1 && ([array[0], array[length - 1]] = [array[length - 1], array[0]]),
      (array) => array.sort((a, b) => (textOf(a) < textOf(b) ? -1 : +(textOf(a) > textOf(b)))),
      (array) => array.reverse(),
      (array) => array.fill(one, at, at + count),
      (array) => array.copyWithin(at, 0, count),
    ]);
  }

  function mapEdit({ key, item, maxSize }, { size }) {
    const [name, one] = [value(key), value(item)];
    return pick([
      (map) => size < maxSize && map.set(name, plain(one)),
      (map) => size < maxSize && map.set(name, plain(one)),
      (map) => map.delete(name),
      (map) => map.delete(map.keys().next().value),
      (map) => size < 4 && map.clear(),
    ]);
  }

  /** Edits something at or below `name`, alike in the real holder and in its model. */
  function edit(spec, name, real, model) {
    const get = (holder) => (holder instanceof Map ? holder.get(name) : holder[name]);
    const set = (holder, part) =>
      holder instanceof Map ? holder.set(name, part) : (holder[name] = part);
    const part = get(model);
    let inner = spec;
    while (inner.kind === "optional" && part !== null) inner = inner.item;
    const isNested = ["struct", "array", "map"].includes(inner.kind);
    if (!isNested || random() < 0.08) {
      const next = isNested && random() < 0.6 ? [plain(part)] : [value(spec)];
      // A copy with one change, as rules that never mutate would assign.
      if (isNested && random() < 0.6) edit(spec, 0, next, plain(next));
      for (const holder of [real, model]) set(holder, plain(next[0]));
      return;
    }
    const names = inner.kind === "struct" ? Object.keys(part) : [...part.keys()];
    if (inner.kind === "struct" || (names.length > 0 && random() < 0.5)) {
      const below = pick(names);
      return edit(inner.fields?.[below] ?? inner.item, below, get(real), part);
    }
    const change = (inner.kind === "array" ? arrayEdit : mapEdit)(inner, part);
    change(get(real));
    change(part);
    // `fill` and `copyWithin` leave one object in several places, where Rask has copies.
    set(model, plain(part));
  }

  return { spec, value, edit, pick, below };
}

export function plain(value) {
  if (value instanceof Uint8Array) return value.slice();
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, plain(item)]));
  if (Array.isArray(value)) return [...value].map(plain);
  if (typeof value !== "object" || !value) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

/** Tells apart all values that differ, in the order of a map's keys too. */
export function textOf(value) {
  if (value instanceof Map) return `<${[...value].map(textOf)}>`;
  if (Array.isArray(value) || value instanceof Uint8Array) return `[${[...value].map(textOf)}]`;
  if (typeof value !== "object" || !value) return JSON.stringify(value) ?? "hidden";
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${name}:${textOf(value[name])}`)}}`;
}
