import { FIRST_CREDIT } from "@rask/connection/internal-client";
import { DownloadWindow } from "./download-window.ts";

const LARGE_STEP_BYTES = 16 * 1024;

/** How many resource bytes the server may have sent on one connection, in all. */
export class Credit {
  /** The raises of the credit that are not used up, oldest first. */
  readonly #grants: { total: number; atMs: number }[];
  readonly #window: DownloadWindow = new DownloadWindow(FIRST_CREDIT);
  #receivedBytes: number = 0;

  /** The HELLO gives the first credit. */
  constructor(helloAtMs: number) {
    this.#grants = [{ total: FIRST_CREDIT, atMs: helloAtMs }];
  }

  get total(): number {
    return this.#grants.at(-1)!.total;
  }

  /**
   * Counts a message, and returns whether `total` has risen. The server could not have sent it
   * before `wantedAtMs`, whatever its credit. Without that, the message says nothing of the link.
   */
  received(bytes: number, nowMs: number, wantedAtMs: number | undefined): boolean {
    const grants = this.#grants;
    const window = this.#window;
    while (grants.length > 1 && grants[0]!.total <= this.#receivedBytes) grants.shift();
    if (wantedAtMs !== undefined) {
      window.measure(bytes, nowMs - Math.max(grants[0]!.atMs, wantedAtMs), nowMs);
    }
    this.#receivedBytes += bytes;

    // Each file's end splits a piece, and credit for each splinter would keep them apart for good.
    const total = this.#receivedBytes + Math.round(window.bytes);
    if (total - this.total < Math.min(window.bytes / 8, LARGE_STEP_BYTES)) return false;
    grants.push({ total, atMs: nowMs });
    return true;
  }
}
