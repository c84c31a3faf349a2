import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Shape } from "../definition/shape.ts";
import type { Frame, ReadonlyEntity } from "../world/frame.ts";
import { GONE, type InputNews, type PieceHead } from "./downlink.ts";
import type { SharedUpdates } from "./shared-updates.ts";
import type { EntryCost, PacketHead, StateEncoder } from "./state-format.ts";
import type { Uplink } from "./uplink.ts";

/** Hears that a share of an entry has gone into a packet: all of it, unless it goes in pieces. */
export type EntryListener = (shape: Shape, cost: EntryCost, share: number) => void;

/** Stands before the encoder of one peer, and tells what each entry of its packets costs. */
export class MeasuringEncoder implements StateEncoder {
  readonly #encoder: StateEncoder;
  readonly #written: EntryListener;
  /** By id, the last version of each entity that took several packets. */
  readonly #inPieces: Map<number, { readonly cost: EntryCost; readonly bytes: number }> = new Map();

  constructor(encoder: StateEncoder, written: EntryListener) {
    this.#encoder = encoder;
    this.#written = written;
  }

  add(entity: ReadonlyEntity, mask: number, base: number, before: number): boolean | Uint8Array {
    const taken = this.#encoder.add(entity, mask, base, before);
    if (!taken) return false;
    const cost = this.costOf(entity, mask, base, before);
    if (mask === GONE) this.#inPieces.delete(entity.id);
    if (taken === true) this.#written(entity.shape, cost, 1);
    else this.#inPieces.set(entity.id, { cost, bytes: taken.length });
    return taken;
  }

  addPiece(head: PieceHead, bytes: Uint8Array): boolean {
    if (!this.#encoder.addPiece(head, bytes)) return false;
    const version = this.#inPieces.get(head.id);
    if (version) this.#written(head.shape, version.cost, bytes.length / version.bytes);
    // It was encoded before the measuring began.
    else this.#written(head.shape, { bits: 8 * bytes.length, fieldBits: [] }, 1);
    return true;
  }

  addShared(
    updates: SharedUpdates,
    player: number,
    from: number,
    base: number,
    before: number,
    end: number,
  ): number {
    const next = this.#encoder.addShared(updates, player, from, base, before, end);
    for (let at = from; (at = updates.nextFor(player, at)) < Math.min(next, end); at++) {
      const entity = updates.entities[at]!;
      this.#written(entity.shape, this.costOf(entity, updates.masks[at]!, base, before), 1);
    }
    return next;
  }

  costOf(entity: ReadonlyEntity, mask: number, base: number, before: number): EntryCost {
    return this.#encoder.costOf(entity, mask, base, before);
  }

  startFrame(frame: Frame): void {
    this.#encoder.startFrame(frame);
  }

  bitsOf(updates: SharedUpdates): number {
    return this.#encoder.bitsOf(updates);
  }

  begin(writer: BitWriter, limitBits: number, head: PacketHead): void {
    this.#encoder.begin(writer, limitBits, head);
  }

  end(input: InputNews | undefined): void {
    this.#encoder.end(input);
  }

  readUplink(reader: BitReader): Uplink {
    return this.#encoder.readUplink(reader);
  }
}
