const MIN_BYTES = 1024;
const MAX_BYTES = 32 * 1024;
/** How long a piece should occupy the link. */
const PIECE_MS = 15;
/** How fast the estimate of a download's rate forgets. */
const MEMORY_MS = 300;

/** State can be stuck behind a piece, so its size follows the rate at which pieces have been going. */
export class PieceSize {
  #recentBytes: number = 0;
  #atMs: number = -Infinity;

  at(nowMs: number): number {
    this.#recentBytes *= Math.exp((this.#atMs - nowMs) / MEMORY_MS);
    this.#atMs = nowMs;
    const bytes = Math.round((this.#recentBytes / MEMORY_MS) * PIECE_MS);
    return Math.max(MIN_BYTES, Math.min(MAX_BYTES, bytes));
  }

  sent(bytes: number): void {
    this.#recentBytes += bytes;
  }
}
