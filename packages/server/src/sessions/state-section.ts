import type { Section, Sending } from "@rask/connection/internal-server";
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import {
  MeasuringEncoder,
  type PeerView,
  type StateEncoder,
  type Uplink,
  type ViewReceipt,
} from "@rask/replication/internal-server";
import type { Profiler } from "../profile/profiler.ts";

/** The state in one link's packets: a player's view goes out, and its state and inputs come in. */
export class StateSection implements Section<Uplink | undefined, ViewReceipt> {
  readonly #view: PeerView;
  readonly #encoder: StateEncoder;
  readonly #profiler: Profiler;
  #measuring: MeasuringEncoder | undefined;

  constructor(view: PeerView, encoder: StateEncoder, profiler: Profiler) {
    this.#view = view;
    this.#encoder = encoder;
    this.#profiler = profiler;
  }

  plan(budgetBytes: number): void {
    this.#view.plan(this.#encoder, budgetBytes);
  }

  hasData(): boolean {
    return this.#view.pending;
  }

  write(writer: BitWriter, limitBits: number, { lossy }: Sending): ViewReceipt {
    const { isOn, entryWritten } = this.#profiler;
    if (isOn) this.#measuring ??= new MeasuringEncoder(this.#encoder, entryWritten);
    else this.#measuring = undefined;
    writer.bool(true);
    return this.#view.write(this.#measuring ?? this.#encoder, writer, limitBits, lossy);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    this.#view.settle(receipt, arrived);
  }

  read(reader: BitReader): Uplink | undefined {
    return reader.bool() ? this.#encoder.readUplink(reader) : undefined;
  }
}
