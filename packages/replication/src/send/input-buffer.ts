import { type Input, INPUT_SECONDS } from "../format/uplink.ts";

/**
 * One player's inputs on the server, handed out one a tick. It reports how far the buffer's lowest
 * level of the last second was from one spare input. The client paces itself by that, so the buffer
 * grows with jitter and shrinks without it.
 */
export class InputBuffer {
  /** The number of the last input that was handed out. */
  applied: number = 0;
  /** The tick that the player was looking at when it made that input. */
  viewTick: number | undefined;
  surplus: number = 0;
  readonly #tickRate: number;
  readonly #queue: Input[] = [];
  #newest: number = 0;
  #takenIn: number = -1;
  #lowest: number = Infinity;
  #ticksMeasured: number = 0;

  constructor(tickRate: number) {
    this.#tickRate = tickRate;
  }

  get waiting(): readonly Input[] {
    return this.#queue;
  }

  /** Goes on where another buffer has stopped. */
  restore(applied: number, waiting: readonly Input[]): void {
    this.applied = this.#newest = applied;
    for (const input of waiting) this.add(input);
  }

  /** Ignores repeats. A gap is skipped: a client only leaves one when it has dropped inputs. */
  add(input: Input): void {
    if (input.number <= this.#newest) return;
    this.#newest = input.number;
    if (this.#queue.push(input) > INPUT_SECONDS * this.#tickRate) this.#queue.shift();
  }

  take(tick: number): Input | undefined {
    if (tick === this.#takenIn) return undefined;
    this.#takenIn = tick;
    const input = this.#queue.shift();
    this.#measure(input ? this.#queue.length : -1);
    if (input) {
      this.applied = input.number;
      this.viewTick = input.viewTick;
    }
    return input;
  }

  #measure(spare: number): void {
    this.#lowest = Math.min(this.#lowest, spare);
    // A backlog is reported as it drains, or the client would go on slowing down for a second.
    this.surplus = Math.min(this.surplus, Math.max(0, spare - 1));
    if (++this.#ticksMeasured < this.#tickRate) return;
    this.surplus = this.#lowest - 1;
    this.#lowest = Infinity;
    this.#ticksMeasured = 0;
  }
}
