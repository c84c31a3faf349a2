import type { Shape } from "../definition/shape.ts";
import { PIECE_BYTES, type PieceHead } from "../format/downlink.ts";

/** What is known of a version of an entity when its transfer starts. */
export interface Version {
  readonly id: number;
  readonly shape: Shape;
  readonly frame: number;
  /** The frame that it builds on. */
  readonly base: number;
  readonly mask: number;
  /** The peer's last input that it includes. */
  readonly applied: number;
}

/**
 * One version of an entity that takes several packets, on its way to one peer. Its bytes are fixed,
 * so it completes however the entity goes on changing. Lost pieces go again one by one.
 */
export class Transfer {
  readonly version: Version;
  /** A later version has been sent on top of it, so its pieces must not go again. */
  isBuiltOn: boolean = false;
  readonly #number: number;
  readonly #bytes: Uint8Array;
  /** The next one is last. */
  readonly #unsent: number[];
  readonly #count: number;
  #arrived: number = 0;

  constructor(number: number, version: Version, bytes: Uint8Array) {
    this.version = version;
    this.#number = number;
    this.#bytes = bytes;
    this.#count = Math.ceil(bytes.length / PIECE_BYTES);
    this.#unsent = Array.from({ length: this.#count }, (_, at) => this.#count - 1 - at);
  }

  get isSent(): boolean {
    return this.#unsent.length === 0;
  }

  get hasArrived(): boolean {
    return this.#arrived === this.#count;
  }

  /** Offers unsent pieces until `write` refuses one. Returns the indexes of those that it took. */
  send(write: (head: PieceHead, bytes: Uint8Array) => boolean): number[] {
    const { id, shape, applied } = this.version;
    const taken: number[] = [];
    for (let index; (index = this.#unsent.at(-1)) !== undefined; this.#unsent.pop()) {
      const head = { id, shape, applied, index, transfer: this.#number, count: this.#count };
      if (!write(head, this.#bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES))) break;
      taken.push(index);
    }
    return taken;
  }

  settle(indexes: readonly number[], arrived: boolean): void {
    if (arrived) this.#arrived += indexes.length;
    else this.#unsent.push(...indexes);
  }
}
