import type { BitWriter } from "@rask/protocol-codec";
import type { PlayerState } from "../definition/game.ts";
import { canonical, PLAYER_TYPE, type Schema } from "../definition/schema.ts";
import type { StateDecoder } from "../format/state-format.ts";
import { type Input, INPUT_SECONDS } from "../format/uplink.ts";

/** What one packet carried. */
export interface OutboxReceipt {
  /** The number of its newest input, or 0. */
  readonly lastInput: number;
}

/** What a client has for the server: its newest state, and its latest inputs. */
export class Outbox {
  /** Oldest first. Prediction replays them. */
  inputs: Input[] = [];
  /** The state has changed, or was lost, since it was last sent. */
  stateUnsent: boolean = false;
  inputsUnsent: boolean = false;
  #schema: Schema;
  readonly #maxInputs: number;
  #state: unknown[] | undefined;
  #jumps: number = 0;
  /** The server's count of corrections: as last heard, and as it stood when the state was set. */
  #corrections: number = 0;
  #correctionsAtSet: number = 0;
  #newestWithState: OutboxReceipt | undefined;
  #inputCount: number = 0;
  #sentInput: number = 0;
  #ackedInput: number = 0;

  constructor(schema: Schema, tickRate: number) {
    this.#schema = schema;
    this.#maxInputs = Math.ceil(INPUT_SECONDS * tickRate);
  }

  /** The numbers of the newest input that is kept, and of the newest that the server has. */
  get counts(): { made: number; received: number } {
    return { made: this.inputs.at(-1)?.number ?? 0, received: this.#ackedInput };
  }

  setState({ x, y, status }: PlayerState, teleport: boolean = false): void {
    const $jumps = (this.#jumps + +teleport) % 16;
    const state = this.#schema.types[PLAYER_TYPE]!.store({ x, y, status, $jumps }, true);
    // After a correction the server holds another state, so even the same one again is news.
    this.stateUnsent ||= this.#correctionsAtSet !== this.#corrections;
    this.stateUnsent ||= state.some((value, at) => value !== this.#state?.[at]);
    this.#state = state;
    this.#jumps = $jumps;
    this.#correctionsAtSet = this.#corrections;
  }

  /** For a restored room. Inputs that are lost, or were made for another input, are dropped. */
  renew(schema: Schema, isRollback: boolean): void {
    const specsOf = ({ input }: Schema): string =>
      canonical(input?.fields.map(({ name, spec }) => [name, spec]));
    if (isRollback || specsOf(schema) !== specsOf(this.#schema)) this.inputs = [];
    this.#schema = schema;
    this.stateUnsent = !!this.#state;
  }

  corrected(corrections: number): void {
    this.#corrections = corrections;
  }

  /** The unsent state, for a protocol without packets. */
  takeState(): PlayerState | undefined {
    if (!this.stateUnsent) return undefined;
    this.stateUnsent = false;
    return this.#schema.types[PLAYER_TYPE]!.toFields(this.#state!) as unknown as PlayerState;
  }

  addInput(fields: unknown, viewTick: number): Input {
    const values = this.#schema.inputShape().store(fields, true);
    const input = { values, number: ++this.#inputCount, viewTick };
    if (this.inputs.push(input) > this.#maxInputs) this.inputs.shift();
    this.inputsUnsent = true;
    return input;
  }

  write(format: StateDecoder, writer: BitWriter, limitBits: number): OutboxReceipt {
    const state = this.stateUnsent ? this.#state : undefined;
    const inputs = this.inputs.filter(({ number }) => number > this.#ackedInput);
    const corrections = this.#correctionsAtSet;
    const count = format.writeUplink(writer, { state, corrections, inputs }, limitBits);
    const receipt = { lastInput: inputs[count - 1]?.number ?? 0 };
    if (state) this.#newestWithState = receipt;
    this.#sentInput = receipt.lastInput;
    this.stateUnsent = this.inputsUnsent = false;
    return receipt;
  }

  settle(receipt: OutboxReceipt, arrived: boolean): void {
    if (!arrived && receipt === this.#newestWithState) this.stateUnsent = true;
    if (receipt.lastInput <= this.#ackedInput) return;
    if (arrived) this.#ackedInput = receipt.lastInput;
    // An acknowledgement makes room for the inputs that did not fit.
    this.inputsUnsent ||= arrived
      ? this.#sentInput < this.#inputCount
      : this.#sentInput === receipt.lastInput;
  }
}
