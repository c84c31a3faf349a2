import type { BitWriter } from "@rask/protocol-codec";
import { bitsFor, clamp } from "../../definition/field-codec.ts";
import { codeBits, COUNT_ORDER, MAX_ORDER, writeCode } from "./codes.ts";
import type { Entry } from "./entries.ts";

/** The most that a group's line in the table takes. */
const LINE_BITS = 2 + 11 + 11 + 32 + 9;

/** The entries that are predicted from the same frames, or the plain ones. */
class Group {
  base: number = 0;
  before: number = 0;
  /** Of the codes of its ids. */
  order: number = 0;
  isSorted: boolean = true;
  entries: Entry[] = [];

  /** The most that a step from one id to the next takes. */
  stepBits(step: number, order: number): number {
    if (this.base === 0) return codeBits(step, order);
    if (order > 0) return codeBits(Math.max(0, step - 1), order);
    return step <= 1 ? 1 : 2 + codeBits(step - 2, 0);
  }

  /** A predicted entity is there once, so its step is at least 1. */
  writeNext(writer: BitWriter, source: BitWriter, entry: Entry, step: number): void {
    let shared = 0;
    if (this.base === 0) writeCode(writer, step, this.order);
    else if (this.order > 0) writeCode(writer, step - 1, this.order);
    else if (step !== 1) {
      writer.uint(0, 2);
      writeCode(writer, step - 2, 0);
    } else if (!entry.isUsual) {
      // Among close ids, the first bit of a usual entry says that its id is the next, too.
      writer.uint(0b10, 2);
      shared = 1;
    }
    writer.append(source, entry.start + shared, entry.bits - shared);
  }

  /** Sorts the entries, takes the order that suits their ids, and returns the bits of those. */
  arrange(): number {
    const { entries } = this;
    if (!this.isSorted) entries.sort((a, b) => a.id - b.id);
    this.isSorted = true;
    const meanStep = (entries.at(-1)!.id - entries[0]!.id) / (entries.length - 1 || 1);
    const order = clamp(bitsFor(Math.floor(meanStep) + (this.base ? 0 : 1)) - 1, 0, MAX_ORDER);
    let bits = 0;
    let otherBits = 0;
    for (let at = 1; at < entries.length; at++) {
      const step = entries[at]!.id - entries[at - 1]!.id;
      bits += this.stepBits(step, this.order);
      otherBits += this.stepBits(step, order);
    }
    if (otherBits < bits) this.order = order;
    return Math.min(bits, otherBits) + codeBits(entries[0]!.id, COUNT_ORDER);
  }
}

/** Entries on their way into a packet, in groups and by id. See "Groups" in docs/protocol.md. */
export class Batch {
  /** At least what it takes to write. */
  maxBits: number = 0;
  /** The first `#count` are in use. */
  readonly #groups: Group[] = [];
  #count: number = 0;
  #entryBits: number = 0;
  #isArranged: boolean = true;

  get isEmpty(): boolean {
    return this.#count === 0;
  }

  clear(): void {
    this.maxBits = this.#count = this.#entryBits = 0;
    this.#isArranged = true;
  }

  /** False if the batch would then take more than `roomBits`. */
  add(entry: Entry, roomBits: number): boolean {
    const { id, base, before, bits } = entry;
    let group = this.#groupOf(base, before);
    const lastId = group ? group.entries[group.entries.length - 1]!.id : 0;
    // However the ids come, the steps between them take no less than they will once sorted.
    const step = Math.abs(id - lastId);
    const idBits = group
      ? group.stepBits(step, group.order)
      : LINE_BITS + codeBits(id, COUNT_ORDER);
    if (this.maxBits + idBits + bits > roomBits) {
      if (this.#isArranged) return false;
      this.#arrange();
      return this.add(entry, roomBits);
    }
    group ??= this.#open(base);
    group.before ||= before;
    group.entries.push(entry);
    if (id < lastId) group.isSorted = false;
    this.maxBits += idBits + bits;
    this.#entryBits += bits;
    this.#isArranged = false;
    return true;
  }

  /** A group of `usualAge` that spans one frame has the shortest line. */
  writeTable(writer: BitWriter, frame: number, usualAge: number): void {
    this.#arrange();
    for (let at = 0; at < this.#count; at++) {
      const { base, before, order, entries } = this.#groups[at]!;
      writer.bool(true);
      const isUsual = before > 0 && before === base - 1 && frame - base === usualAge;
      writer.bool(isUsual);
      if (!isUsual) writeCode(writer, base && frame - base, 1);
      if (!isUsual && base) writeCode(writer, before && base - before, 1);
      writeCode(writer, entries.length - 1, COUNT_ORDER);
      writeCode(writer, order, 0);
    }
  }

  writeEntries(writer: BitWriter, source: BitWriter): void {
    for (let at = 0; at < this.#count; at++) {
      const group = this.#groups[at]!;
      const { entries } = group;
      const { id, start, bits } = entries[0]!;
      writeCode(writer, id, COUNT_ORDER);
      writer.append(source, start, bits);
      for (let next = 1; next < entries.length; next++) {
        group.writeNext(writer, source, entries[next]!, entries[next]!.id - entries[next - 1]!.id);
      }
    }
  }

  #arrange(): void {
    if (this.#isArranged) return;
    this.#isArranged = true;
    this.maxBits = this.#entryBits;
    for (let at = 0; at < this.#count; at++)
      this.maxBits += LINE_BITS + this.#groups[at]!.arrange();
  }

  #groupOf(base: number, before: number): Group | undefined {
    for (let at = this.#count - 1; at >= 0; at--) {
      const group = this.#groups[at]!;
      if (group.base !== base) continue;
      if (before === 0 || group.before === 0 || group.before === before) return group;
    }
    return undefined;
  }

  #open(base: number): Group {
    const group = (this.#groups[this.#count++] ??= new Group());
    group.base = base;
    group.before = group.order = 0;
    group.isSorted = true;
    group.entries = [];
    return group;
  }
}
