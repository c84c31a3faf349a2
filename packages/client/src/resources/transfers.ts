import { RaskError } from "@rask/connection";
import type { Payload, REQUEST } from "@rask/connection/internal-client";
import type { Bytes } from "./resource.ts";

/** What to ask for: a resource, or the rest of a character whose other parts the client has. */
export interface Wish {
  readonly id: number;
  readonly hash: Uint8Array;
  readonly size: number;
}

interface Transfer {
  readonly wish: Wish;
  readonly progress: (share: number) => void;
  readonly done: (bytes: Bytes) => void;
  offset: number;
  bytes?: Bytes;
}

/** The requests that wait and the pieces that answer them. They go on after a resume. */
export class Transfers {
  readonly #byId: Map<number, Transfer> = new Map();
  readonly #unasked: Set<Transfer> = new Set();
  readonly #requestsWait: () => void;

  constructor(requestsWait: () => void) {
    this.#requestsWait = requestsWait;
  }

  get hasRequests(): boolean {
    return this.#unasked.size > 0;
  }

  /** The server owes no piece. */
  get isIdle(): boolean {
    return this.#unasked.size === this.#byId.size;
  }

  /** Resolves to the bytes as they travelled: deflated, if they are fewer than the wish's size. */
  get(wish: Wish, progress: (share: number) => void): Promise<Bytes> {
    return new Promise((done) => {
      if (wish.size === 0) return done(new Uint8Array());
      this.cancel(wish.id);
      this.#byId.set(wish.id, { wish, progress, done, offset: 0 });
      this.askAgain(wish.id);
    });
  }

  /** Its promise stays pending. */
  cancel(id: number): void {
    this.#unasked.delete(this.#byId.get(id)!);
    this.#byId.delete(id);
  }

  askAgain(id: number): void {
    const transfer = this.#byId.get(id);
    if (!transfer) return;
    this.#unasked.add(transfer);
    this.#requestsWait();
  }

  askAllAgain(): void {
    for (const transfer of this.#byId.values()) this.#unasked.add(transfer);
  }

  takeRequests(most: number): Payload<typeof REQUEST> {
    const requests = [];
    for (const transfer of this.#unasked) {
      this.#unasked.delete(transfer);
      if (requests.push({ ...transfer.wish, offset: transfer.offset }) >= most) break;
    }
    return requests;
  }

  /** `deflatedLength` comes with the pieces of a resource that travels compressed. */
  addPiece(id: number, offset: number, piece: Uint8Array, deflatedLength?: number): void {
    const transfer = this.#byId.get(id);
    // A resource that is replaced and put back can leave a stray piece on its way.
    if (!transfer || offset > transfer.offset) return;
    const { size } = transfer.wish;
    const length = deflatedLength ?? size;
    const end = offset + piece.length;
    if (end > length || (deflatedLength ?? 0) >= size) {
      throw new RaskError("BAD_MESSAGE", "A piece goes past the end of its resource.");
    }
    // If its form changes on the way, it fails its hash and is fetched again.
    if (transfer.bytes?.length !== length) transfer.bytes = new Uint8Array(length);
    transfer.bytes.set(piece, offset);
    transfer.offset = Math.max(transfer.offset, end);
    if (end === length) {
      this.cancel(id);
      transfer.done(transfer.bytes);
    }
    transfer.progress(Math.min(1, transfer.offset / length));
  }
}
