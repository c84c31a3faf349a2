import { malformed } from "../definition/game-error.ts";
import { PIECE_BYTES, type Piece } from "../format/downlink.ts";

interface Assembly {
  readonly transfer: number;
  readonly pieces: Map<number, Uint8Array>;
}

/** A change names its places, so it can take more bits than the whole value, but not this many times. */
const MAX_GROWTH = 64;

/** Puts together the versions of entities that take several packets. It outlives a connection. */
export class PieceAssembly {
  /** By id. Seats and players' own states, which share ids, always fit a packet. */
  readonly #open: Map<number, Assembly> = new Map();

  /** Returns all the bytes if this piece completes them. */
  add({ id, shape, transfer, index, count, bytes }: Piece): Uint8Array | undefined {
    if (bytes.length > PIECE_BYTES || count * PIECE_BYTES > MAX_GROWTH * shape.maxBits + 2 ** 20) {
      malformed("piece");
    }
    if (this.#open.get(id)?.transfer !== transfer)
      this.#open.set(id, { transfer, pieces: new Map() });
    const { pieces } = this.#open.get(id)!;
    if (pieces.set(index, bytes).size < count) return undefined;
    this.drop(id);
    const all = new Uint8Array(count * PIECE_BYTES);
    for (let at = 0; at < count; at++)
      all.set(pieces.get(at) ?? malformed("piece"), at * PIECE_BYTES);
    return all;
  }

  /** The server sends nothing else of an entity until it is done with its pieces. */
  drop(id: number): void {
    this.#open.delete(id);
  }
}
