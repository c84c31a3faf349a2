import {
  type EntityRecord,
  type Fields,
  PLAYER_TYPE,
  type Shape,
  valuesOfStruct,
} from "@rask/replication/internal-server";
import { propertiesOf, toPlain } from "./plain-values.ts";
import { type Batch, BATCH_ROWS, type BatchCopy } from "./save-format.ts";

type Codec = Shape["fields"][number]["codec"];
type Warn = (message: string) => void;

export function batchesOf(records: Iterable<EntityRecord>, warn: Warn): BatchCopy[] {
  const batches: EntityBatch[] = [];
  /** By type, the one that is being filled. */
  const open: EntityBatch[] = [];
  for (const record of records) {
    const { shape } = record;
    if (shape.index <= PLAYER_TYPE) continue;
    let batch = open[shape.index];
    if (!batch || batch.size === BATCH_ROWS)
      batches.push((batch = open[shape.index] = new EntityBatch(shape)));
    batch.add(record, warn);
  }
  return batches;
}

/** Copies entities of one type into a single array. Making rows and structs of that waits until later. */
class EntityBatch implements BatchCopy {
  size: number = 0;
  readonly #shape: Shape;
  readonly #copied: unknown[] = [];

  constructor(shape: Shape) {
    this.#shape = shape;
  }

  add({ id, owner, values, handle, group, priority }: EntityRecord, warn: Warn): void {
    const shape = this.#shape;
    const copied = this.#copied;
    // The handle has all fields but the count of teleports.
    const properties =
      Object.keys(handle).length < values.length
        ? undefined
        : propertiesOf(handle, (key) => shape.indexOf(key) >= 0, shape.name, warn);
    const hasMore = properties || group !== undefined || priority !== 1;
    copied.push(id, owner ?? null, hasMore && { group, priority, properties });
    for (let at = 0; at < values.length; at++) {
      if (at !== shape.jumps) copy(shape.fields[at]!.codec, values[at], copied);
    }
    this.size++;
  }

  toJSON(): Batch {
    const { name: type, jumps } = this.#shape;
    const fields = this.#shape.fields.filter((_, at) => at !== jumps);
    let at = 0;
    const next = (): unknown => this.#copied[at++];
    const rows = Array.from({ length: this.size }, () => {
      const [row, more] = [[next(), next()], next()];
      for (const { codec } of fields) row.push(assemble(codec, next));
      if (more) row.push(more);
      return row;
    });
    return { type, names: fields.map(({ name }) => name), rows };
  }
}

function copy({ nesting }: Codec, value: unknown, copied: unknown[]): void {
  if (nesting?.kind !== "struct") {
    copied.push(typeof value === "object" ? toPlain(value, "A field") : value);
    return;
  }
  const values = valuesOfStruct(value);
  for (let at = 0; at < values.length; at++) copy(nesting.members[at]![1], values[at], copied);
}

function assemble({ nesting }: Codec, next: () => unknown): unknown {
  if (nesting?.kind !== "struct") return next();
  const struct: Fields = {};
  for (const [name, codec] of nesting.members) struct[name] = assemble(codec, next);
  return struct;
}
