/** `ws` hangs up when 60 of its pongs wait to be written. */
const MAX_UNANSWERED = 16;
/** The bytes between pings: few enough for a slow link to show life, and enough to fill a fast one. */
const MIN_GAP_BYTES = 16 * 1024;
const MAX_GAP_BYTES = 256 * 1024;
/** A pong that takes longer has waited behind the download. */
const PROMPT_MS = 500;
/** A client that has answered no ping by then may never do so, and still gets its download. */
const FIRST_PONG_MS = 1500;

/** The pings to one plain client, of which few are ever unanswered. A download waits for them. */
export class PingWindow {
  /** Oldest first. */
  readonly #sentAt: number[] = [];
  readonly #send: (data: Uint8Array) => void;
  /** Pings are numbered, since a client may answer only the newest. */
  #answered: number = 0;
  #gapBytes: number = MIN_GAP_BYTES;
  #bytesSincePing: number = Infinity;

  constructor(send: (data: Uint8Array) => void) {
    this.#send = send;
  }

  /** Whether so many bytes may be sent now. It puts a ping before them if one is due. */
  admit(bytes: number, nowMs: number): boolean {
    if (this.#bytesSincePing >= this.#gapBytes && !this.ping(nowMs)) {
      if (this.#answered > 0 || nowMs - this.#sentAt[0]! < FIRST_PONG_MS) return false;
    }
    this.#bytesSincePing += bytes;
    return true;
  }

  /** Returns whether there was room for one. */
  ping(nowMs: number): boolean {
    if (this.#sentAt.length >= MAX_UNANSWERED) return false;
    this.#bytesSincePing = 0;
    this.#send(Uint8Array.of(this.#answered + this.#sentAt.push(nowMs)));
    return true;
  }

  /** One that echoes no number answers the oldest ping. */
  pong(data: Uint8Array, nowMs: number): void {
    const count = data.length === 1 ? (data[0]! - this.#answered) & 0xff : 1;
    if (count < 1 || count > this.#sentAt.length) return;
    const isPrompt = nowMs - this.#sentAt.splice(0, count).at(-1)! < PROMPT_MS;
    const gapBytes = this.#gapBytes * (isPrompt ? 1.1 : 0.5);
    this.#gapBytes = Math.max(MIN_GAP_BYTES, Math.min(MAX_GAP_BYTES, gapBytes));
    this.#answered += count;
  }
}
