// Any value with parts, of which only those that are shown get read: a room may hold millions.

export type Part = readonly [label: string, value: unknown];

export class Branch {
  readonly size: number;
  readonly slice: (from: number, to: number) => Part[];
  /** Stands in place of a glimpse of its parts. */
  text: string | undefined;
  isList: boolean = false;

  constructor(size: number, slice: Branch["slice"], text?: string) {
    this.size = size;
    this.slice = slice;
    this.text = text;
  }

  static of<Item>(items: readonly Item[], partOf: (item: Item) => Part, text?: string): Branch {
    return new Branch(items.length, (from, to) => items.slice(from, to).map(partOf), text);
  }
}

export function hasParts(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof Date);
}

export function isList(value: unknown): value is ArrayLike<unknown> | Set<unknown> {
  const isTypedArray = ArrayBuffer.isView(value) && "length" in value;
  return Array.isArray(value) || value instanceof Set || isTypedArray;
}

export function branchOf(value: object, labelOf: (key: unknown) => string): Branch {
  if (value instanceof Branch) return value;
  if (value instanceof Map) {
    return new Branch(value.size, (from, to) =>
      between(value, from, to).map(([key, part]) => [labelOf(key), part]),
    );
  }
  if (!isList(value)) return Branch.of(Object.keys(value), (key) => [key, value[key as never]]);
  const isSet = value instanceof Set;
  const list = new Branch(isSet ? value.size : value.length, (from, to) => {
    const items = isSet ? between(value, from, to) : Array.prototype.slice.call(value, from, to);
    return items.map((item, at) => [`${from + at}`, item]);
  });
  list.isList = true;
  return list;
}

function between<Item>(items: Iterable<Item>, from: number, to: number): Item[] {
  const taken: Item[] = [];
  let at = 0;
  for (const item of items) {
    if (at >= to) break;
    if (at++ >= from) taken.push(item);
  }
  return taken;
}
