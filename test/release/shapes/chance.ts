const WORDS = ["fire", "__proto__", "é∑", "", "ice"];
const JSON_VALUES = [null, 0, "", "null", [1, { a: [true, null] }], { hat: "🎩" }];

/** Random values and edits for the fields of the game. */
export function chanceOf(random) {
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const some = (max, make) => Array.from({ length: below(max + 1) }, make);
  const values = (set) =>
    Object.fromEntries(Object.entries(set).map(([name, spec]) => [name, value(spec)]));

  const VALUES = {
    bool: () => random() < 0.5,
    uint: ({ bits }) => below(2 ** bits),
    int: ({ bits }) => below(2 ** bits) - 2 ** (bits - 1),
    enum: ({ names }) => pick(names),
    string: () => pick(WORDS),
    float64: () => (random() - 0.5) / 3 / 10 ** (below(60) - 30),
    json: () => pick(JSON_VALUES),
    struct: ({ fields }) => values(fields),
    list: ({ item, maxLength }) => some(maxLength, () => value(item)),
    array: (spec) => VALUES.list(spec),
    map: ({ key, item, maxSize }) => new Map(some(maxSize, () => [value(key), value(item)])),
    optional: ({ item }) => (random() < 0.3 ? null : value(item)),
  };
  const value = (spec) => VALUES[spec.kind](spec);

  /** Replaces the part that `holder` has at `key`, or edits something in it. */
  function edit(spec, holder, key) {
    const isMap = holder instanceof Map;
    const part = isMap ? holder.get(key) : holder[key];
    const inner = spec.kind === "optional" ? spec.item : spec;
    if (part !== null && EDITS[inner.kind] && random() < 0.9) EDITS[inner.kind](inner, part);
    else if (isMap) holder.set(key, value(spec));
    else holder[key] = value(spec);
  }

  const EDITS = {
    struct({ fields }, struct) {
      const name = pick(Object.keys(fields));
      edit(fields[name], struct, name);
    },
    array({ item, maxLength }, array) {
      if (array.length > 0 && random() < 0.4) return edit(item, array, below(array.length));
      const [index, removed] = [below(array.length + 1), below(5)];
      const room = maxLength - array.length + Math.min(removed, array.length - index);
      array.splice(index, removed, ...some(Math.min(room, 5), () => value(item)));
    },
    map({ key, item }, map) {
      const name = value(key);
      if (map.has(name) && random() < 0.4) return edit(item, map, name);
      if (!map.delete(name) || random() < 0.5) map.set(name, value(item));
    },
  };

  return {
    below,
    pick,
    value,
    values,
    editIn: (set, holder) => EDITS.struct({ fields: set }, holder),
  };
}
