import { malformed } from "../definition/game-error.ts";
import { PIECE_BYTES, type Piece } from "../format/downlink.ts";

interface Assembly {
  readonly transfer: number;
  readonly count: number;
  readonly pieces: Map<number, Uint8Array>;
}

/** Puts together the versions of entities that take several packets. It outlives a connection. */
export class PieceAssembly {
  /** By id. Seats and players' own states, which share ids, always fit a packet. */
  readonly #open: Map<number, Assembly> = new Map();

  /** Returns all the bytes if this piece completes them. */
  add({ id, transfer, index, count, bytes }: Piece): Uint8Array | undefined {
    let open = this.#open.get(id);
    if (open?.transfer !== transfer)
      this.#open.set(id, (open = { transfer, count, pieces: new Map() }));
    // So no more is allocated than has arrived.
    const fits = index === count - 1 ? bytes.length <= PIECE_BYTES : bytes.length === PIECE_BYTES;
    if (!fits || count !== open.count) malformed("piece");
    if (open.pieces.set(index, bytes).size < count) return undefined;
    this.drop(id);
    const all = new Uint8Array(count * PIECE_BYTES);
    for (const [at, piece] of open.pieces) all.set(piece, at * PIECE_BYTES);
    return all.subarray(0, all.length - PIECE_BYTES + open.pieces.get(count - 1)!.length);
  }

  /** The server sends nothing else of an entity until it is done with its pieces. */
  drop(id: number): void {
    this.#open.delete(id);
  }
}
