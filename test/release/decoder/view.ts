import { applyChange, isNested } from "./nested.ts";
import { readVersion } from "./state.ts";

const PIECE_BYTES = 248;

/** What a client holds of the server's state. It lasts through a resume with purpose 1. */
export class View {
  /** By type and id: for each field that is not hidden, its `{ value, revision }`. */
  private readonly entities = new Map();
  private readonly transfers = new Map();

  /** `note` is told each form that was met. */
  constructor(
    private readonly definition,
    private readonly note,
  ) {}

  get isCollecting() {
    return this.transfers.size > 0;
  }

  /** Applies a packet's state, and returns each entity that it made, changed or despawned. */
  apply({ frame, tick, applied, entities }) {
    return entities.flatMap((entry) => {
      const key = `${entry.type} ${entry.id}`;
      if (!entry.piece) this.transfers.delete(key);
      const version = entry.piece
        ? this.collect(key, entry, frame !== undefined)
        : { frame, tick, applied, ...entry };
      return (version && this.update(key, version)) ?? [];
    });
  }

  private collect(key, { type, id, piece: { transfer, index, count, applied, bytes } }, hasFrame) {
    const isLast = index === count - 1;
    if (index >= count || (isLast ? bytes.length > PIECE_BYTES : bytes.length !== PIECE_BYTES)) {
      throw new Error(`Piece ${index} of ${count} has ${bytes.length} bytes.`);
    }
    if (this.transfers.get(key)?.transfer !== transfer) {
      this.transfers.set(key, { transfer, pieces: new Map() });
    }
    const { pieces } = this.transfers.get(key);
    if (index !== pieces.size) this.note("piece out of order");
    pieces.set(index, bytes);
    if (pieces.size < count) return undefined;

    this.transfers.delete(key);
    const joined = Buffer.concat(Array.from({ length: count }, (_, at) => pieces.get(at)));
    const version = readVersion(joined, this.definition, hasFrame);
    if (version.type !== type || version.piece) throw new Error(`${key} has a wrong version.`);
    this.note(`${version.whole ? "whole" : "changed"} ${type} in pieces`);
    return { id, applied, ...version };
  }

  private update(key, { frame, tick, applied, type, id, gone, owner, whole, changed }) {
    const entity = whole ? { owner, fields: new Map() } : this.entities.get(key);
    if (!entity) return undefined;
    if (gone) {
      this.note("despawn");
      this.entities.delete(key);
      return { tick, type, id, gone };
    }
    const specs = new Map(this.definition.types.find(({ name }) => name === type).fields);
    for (const [name, sent] of Object.entries(whole ?? changed)) {
      const held = entity.fields.get(name) ?? { revision: 0 };
      const now = isNested(specs.get(name)) ? applyChange(held, sent, this.note) : { value: sent };
      entity.fields.set(name, now);
    }
    if (entity.fields.size < this.entities.get(key)?.fields.size) this.note("loss of a field");
    this.entities.set(key, entity);
    const values = Object.fromEntries([...entity.fields].map(([name, { value }]) => [name, value]));
    return { frame, tick, applied, type, id, owner: entity.owner, values };
  }
}
