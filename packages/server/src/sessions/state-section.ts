import type { Section, Sending } from "@rask/connection/internal-server";
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type {
  PeerView,
  StateEncoder,
  Uplink,
  ViewReceipt,
} from "@rask/replication/internal-server";

/** The state in one link's packets: a player's view goes out, and its state and inputs come in. */
export class StateSection implements Section<Uplink | undefined, ViewReceipt> {
  readonly #view: PeerView;
  readonly #encoder: StateEncoder;

  constructor(view: PeerView, encoder: StateEncoder) {
    this.#view = view;
    this.#encoder = encoder;
  }

  plan(budgetBytes: number): void {
    this.#view.plan(this.#encoder, budgetBytes);
  }

  hasData(): boolean {
    return this.#view.pending;
  }

  write(writer: BitWriter, limitBits: number, { lossy }: Sending): ViewReceipt {
    writer.bool(true);
    return this.#view.write(this.#encoder, writer, limitBits, lossy);
  }

  settle(receipt: ViewReceipt, arrived: boolean): void {
    this.#view.settle(receipt, arrived);
  }

  read(reader: BitReader): Uplink | undefined {
    return reader.bool() ? this.#encoder.readUplink(reader) : undefined;
  }
}
