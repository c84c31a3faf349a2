import type { BitReader, BitWriter } from "@rask/protocol-codec";
import type { Section, Sending } from "./section.ts";

export type SectionsOf<Contents> = { readonly [At in keyof Contents]: Section<Contents[At]> };

/** By section. */
export type Receipts = unknown[];

/** Fills packets from a list of sections, which take turns so that none starves those after it. */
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
    return this.#write(writer, limitBits, sending, first, end);
  }

  /** After a packet has gone: passes the turn on only to a section that still has data. */
  passTurn(sending: Sending): void {
    this.#turn = Math.max(0, this.#firstWithData(this.#turn, sending));
  }

  writeEmpty(writer: BitWriter): void {
    writer.uint(0, this.#sections.length);
  }

  read(reader: BitReader): Contents {
    const contents = this.#sections.map((section) => section.read(reader));
    reader.end();
    return contents as unknown as Contents;
  }

  settle(receipts: Receipts, arrived: boolean): void {
    receipts.forEach((receipt, at) => receipt && this.#sections[at]!.settle(receipt, arrived));
  }

  beforeLast(): void {
    for (const section of this.#sections) section.beforeLast?.();
  }

  #write(
    writer: BitWriter,
    limitBits: number,
    sending: Sending,
    first: number,
    end: number,
  ): Receipts | undefined {
    const sections = this.#sections;
    let receipts: Receipts | undefined;
    for (let at = 0; at < sections.length; at++) {
      const section = sections[at]!;
      if (at === first || (at > first && at < end && section.hasData(sending))) {
        // Each later section needs its zero bit at least.
        const receipt = section.write(writer, limitBits - (sections.length - 1 - at), sending);
        if (receipt) (receipts ??= new Array<unknown>(sections.length))[at] = receipt;
      } else {
        writer.bool(false);
      }
    }
    return receipts;
  }

  #firstWithData(from: number, sending: Sending): number {
    const sections = this.#sections;
    for (let at = from; at < sections.length; at++) if (sections[at]!.hasData(sending)) return at;
    return -1;
  }
}
