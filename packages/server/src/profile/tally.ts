import { BitReader } from "@rask/protocol-codec";
import {
  type EntryCost,
  PLAYER_TYPE,
  type Schema,
  type Shape,
} from "@rask/replication/internal-server";
import type { ProfileBytes, ProfileReport } from "./profile.ts";

export function addTo<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** The sums of one stretch of a profile. */
export class Tally {
  readonly #schema: Schema;
  readonly #startedAt: number;
  readonly #types: Map<Shape, { bits: number; readonly fieldBits: number[] }> = new Map();
  /** By the number that starts an event or an answer. */
  readonly #eventBytes: Map<number, number> = new Map();
  #totalBytes: number = 0;
  #copyBytes: number = 0;
  #ticks: number = 0;
  #tickMs: number = 0;
  #maxTickMs: number = 0;

  constructor(schema: Schema, nowMs: number) {
    this.#schema = schema;
    this.#startedAt = nowMs;
  }

  addTick(ms: number): void {
    this.#ticks++;
    this.#tickMs += ms;
    this.#maxTickMs = Math.max(this.#maxTickMs, ms);
  }

  addPacket(bytes: number, copyBytes: number): void {
    this.#totalBytes += bytes;
    this.#copyBytes += copyBytes;
  }

  addEntry(shape: Shape, { bits, fieldBits }: EntryCost, share: number): void {
    let sums = this.#types.get(shape);
    if (!sums) this.#types.set(shape, (sums = { bits: 0, fieldBits: shape.fields.map(() => 0) }));
    sums.bits += bits * share;
    for (let at = 0; at < fieldBits.length; at++) sums.fieldBits[at]! += fieldBits[at]! * share;
  }

  addEvent(event: Uint8Array, bytes: number): void {
    addTo(this.#eventBytes, new BitReader(event).varUint(), bytes);
  }

  report(nowMs: number): Omit<ProfileReport, "unhandled"> {
    return {
      durationMs: nowMs - this.#startedAt,
      ticks: this.#ticks,
      meanTickMs: this.#tickMs / (this.#ticks || 1),
      maxTickMs: this.#maxTickMs,
      bytes: this.#bytes(),
    };
  }

  #bytes(): ProfileBytes {
    const schema = this.#schema;
    const types: Record<string, Record<string, number>> = {};
    const events: Record<string, number> = {};
    const answers: Record<string, number> = {};
    let headers = this.#totalBytes - this.#copyBytes;
    for (const [shape, { bits, fieldBits }] of this.#types) {
      types[shape.index > PLAYER_TYPE ? shape.name : `$${shape.name}`] = byField(
        shape,
        bits,
        fieldBits,
      );
      headers -= bits / 8;
    }
    for (const [index, bytes] of this.#eventBytes) {
      const event = schema.events[index];
      if (event) events[event.name] = bytes;
      else answers[schema.requests[index - schema.events.length]?.args.name ?? "$failure"] = bytes;
      headers -= bytes;
    }
    return { total: this.#totalBytes, types, events, answers, copies: this.#copyBytes, headers };
  }
}

function byField(shape: Shape, bits: number, fieldBits: readonly number[]): Record<string, number> {
  const bytes: Record<string, number> = {};
  fieldBits.forEach((own, at) => {
    if (own === 0 || at === shape.jumps) return;
    bytes[shape.fields[at]!.name] = own / 8;
    bits -= own;
  });
  return { ...bytes, $header: bits / 8 };
}
