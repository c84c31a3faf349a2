// What stands before and after a packet's entries. docs/protocol.md describes it under "The head".
import type { BitReader, BitWriter } from "@rask/protocol-codec";
import { malformed } from "../../definition/game-error.ts";
import type { InputNews, PacketMark } from "../downlink.ts";
import type { PacketHead } from "../state-format.ts";
import { readCode, readSigned, unsigned, writeCode } from "./codes.ts";

/** A client keeps the marks of this many packets. */
const MARKS = 64;
/** An index is cut to a multiple of so many bits. */
const INDEX_BITS = 4;
const MAX_INDEX_BITS = 28;
/** A client chooses the numbers of its inputs, and no honest one gets this far. A code must hold twice it. */
const MAX_APPLIED = 2 ** 48;

/** Returns the packet that the head is written as a difference from, if any. */
export function writeHead(writer: BitWriter, head: PacketHead): PacketMark | undefined {
  const { mark, anchor, run, heldIndex } = head;
  const distance = anchor ? mark.index - anchor.index : MARKS;
  if (!anchor || distance >= MARKS) {
    writeCode(writer, 0, 1);
    for (const number of [mark.index, mark.frame, mark.tick]) writer.varUint(number);
    return undefined;
  }
  writeCode(writer, distance, 1);
  // These bits leave the client only one index after that of its newest packet.
  let bits = INDEX_BITS;
  while (bits < MAX_INDEX_BITS && mark.index - heldIndex > 1 << bits) bits += INDEX_BITS;
  const frames = mark.frame - anchor.frame;
  const ticks = mark.tick - anchor.tick;
  const isUsual = run === 1 && bits === INDEX_BITS && frames === distance && ticks === frames;
  writer.bool(isUsual);
  if (!isUsual) {
    writeCode(writer, run - 1, 0);
    writeCode(writer, bits / INDEX_BITS - 1, 0);
    writeCode(writer, unsigned(frames - distance), 0);
    writeCode(writer, unsigned(ticks - frames), 0);
  }
  writer.uint(mark.index % (1 << bits), bits);
  return anchor;
}

/** Most entities build on the frame of their packet's anchor. */
export function usualAge(frame: number, anchor: PacketMark | undefined): number {
  return anchor ? Math.max(1, frame - anchor.frame) : 1;
}

export function writeInputNews(
  writer: BitWriter,
  news: InputNews,
  tick: number,
  anchor: PacketMark | undefined,
): void {
  writeCode(writer, unsigned(Math.min(news.applied, MAX_APPLIED) - appliedBy(tick, anchor)), 0);
  writeCode(writer, unsigned(news.surplus), 0);
  writer.bool(news.ownAreCurrent);
}

export function readInputNews(reader: BitReader, { tick, anchor }: ReadHead): InputNews {
  return {
    applied: appliedBy(tick, anchor) + readSigned(reader, 0),
    surplus: readSigned(reader, 0),
    ownAreCurrent: reader.bool(),
  };
}

/** A player who has begun to send inputs has one applied in each tick. */
function appliedBy(tick: number, anchor: PacketMark | undefined): number {
  return anchor?.applied ? Math.min(anchor.applied, MAX_APPLIED) + tick - anchor.tick : 0;
}

export interface ReadHead {
  readonly index: number;
  readonly frame: number;
  readonly tick: number;
  readonly anchor: PacketMark | undefined;
}

interface HeldMark extends PacketMark {
  /** How many packets in a row have come, up to this one. */
  readonly run: number;
}

/** The packets that a client has read lately. */
export class HeldMarks {
  readonly #marks: HeldMark[] = [];
  #newestIndex: number = -1;

  /** Undefined if the packet builds on one that is not here. */
  readHead(reader: BitReader): ReadHead | undefined {
    const distance = readCode(reader, 1);
    if (distance === 0) {
      const [index, frame, tick] = [reader.varUint(), reader.varUint(), reader.varUint()];
      return { index, frame, tick, anchor: undefined };
    }
    const isUsual = reader.bool();
    const run = isUsual ? 1 : readCode(reader, 0) + 1;
    const bits = isUsual ? INDEX_BITS : (readCode(reader, 0) + 1) * INDEX_BITS;
    const frames = isUsual ? distance : distance + readSigned(reader, 0);
    const ticks = isUsual ? frames : frames + readSigned(reader, 0);
    if (bits > MAX_INDEX_BITS) malformed("index");
    const next = this.#newestIndex + 1;
    const index = next + ((reader.uint(bits) - next) & ((1 << bits) - 1));
    const anchor = this.#at(index - distance);
    if (!anchor || anchor.run < run) return undefined;
    return { index, frame: anchor.frame + frames, tick: anchor.tick + ticks, anchor };
  }

  add({ index, frame, tick }: ReadHead, applied: number): void {
    const run = (this.#at(index - 1)?.run ?? 0) + 1;
    this.#marks[(this.#newestIndex = index) % MARKS] = { index, frame, tick, applied, run };
  }

  #at(index: number): HeldMark | undefined {
    const mark = this.#marks[index % MARKS];
    return mark?.index === index ? mark : undefined;
  }
}
