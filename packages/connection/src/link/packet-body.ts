import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { blameInput } from "../protocol/bad-input.ts";
import type { Section, Sending } from "./section.ts";

export type SectionsOf<Contents> = { readonly [At in keyof Contents]: Section<Contents[At]> };

/** By section. */
export type Receipts = unknown[];

/**
 * Fills packets from a list of sections, which take turns so that none starves those after it. It runs
 * for every packet, so it makes no closures.
 */
export class PacketBody<Contents extends readonly unknown[]> {
  readonly #sections: readonly Section[];
  /** The section that the last packet had no room for, or 0. */
  #turn: number = 0;

  constructor(sections: SectionsOf<Contents>) {
    this.#sections = sections;
  }

  plan(budgetBytes: number, nowMs: number): void {
    for (const section of this.#sections) section.plan?.(budgetBytes, nowMs);
  }

  hasData(sending: Sending): boolean {
    return this.#firstWithData(0, sending) >= 0;
  }

  /** Starts with the section whose turn it is. Those after it get what room is left. */
  writeNext(writer: BitWriter, limitBits: number, sending: Sending): Receipts | undefined {
    const due = this.#turn > 0 && !sending.isLast ? this.#firstWithData(this.#turn, sending) : -1;
    const first = due >= 0 ? due : this.#firstWithData(0, sending);
    // The last packets need no fairness, and an event must not pass the state before it.
    const end = sending.isLast ? first + 1 : this.#sections.length;
    this.#turn = first + 1;

    const sections = this.#sections;
    let receipts: Receipts | undefined;
    for (let at = 0; at < sections.length; at++) {
      const section = sections[at]!;
      if (at === first || (at > first && at < end && section.hasData(sending))) {
        // Each later section needs its zero bit at least.
        const ownBits = limitBits - (sections.length - 1 - at);
        const receipt = section.write(writer, ownBits, sending, at === first);
        if (receipt) (receipts ??= new Array<unknown>(sections.length))[at] = receipt;
      } else {
        writer.bool(false);
      }
    }
    return receipts;
  }

  /** After a packet has gone: passes the turn on only to a section with data. False if none has any. */
  passTurn(sending: Sending): boolean {
    const first = this.#firstWithData(0, sending);
    this.#turn = first < 0 ? 0 : Math.max(0, this.#firstWithData(this.#turn, sending));
    return first >= 0;
  }

  writeEmpty(writer: BitWriter): void {
    writer.uint(0, this.#sections.length);
  }

  canRead(Reader: typeof BitReader, payload: Uint8Array, offset: number): boolean {
    try {
      return this.#sections[0]!.canRead?.(new Reader(payload, offset)) ?? true;
    } catch (error) {
      throw blameInput(error);
    }
  }

  read(reader: BitReader): Contents {
    const sections = this.#sections;
    const contents = new Array<unknown>(sections.length);
    try {
      for (let at = 0; at < sections.length; at++) contents[at] = sections[at]!.read(reader);
      reader.end();
    } catch (error) {
      throw blameInput(error);
    }
    return contents as unknown as Contents;
  }

  settle(receipts: Receipts, arrived: boolean): void {
    for (let at = 0; at < receipts.length; at++) {
      if (receipts[at]) this.#sections[at]!.settle(receipts[at], arrived);
    }
  }

  beforeLast(): void {
    for (const section of this.#sections) section.beforeLast?.();
  }

  #firstWithData(from: number, sending: Sending): number {
    const sections = this.#sections;
    for (let at = from; at < sections.length; at++) if (sections[at]!.hasData(sending)) return at;
    return -1;
  }
}
