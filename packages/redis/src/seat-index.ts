import { createHash } from "node:crypto";
import type { RoomMetadata, RoomRecord } from "@rask/server";
import { writeName } from "./room-name.ts";

/**
 * A room with a free seat is filed under *terms*: hashes of its kind with combinations of its
 * metadata's values. The more keys it has, the smaller its combinations, so that they stay few.
 */
const TIERS = [
  { maxKeys: 5, size: 5 },
  { maxKeys: 10, size: 2 },
  { maxKeys: Infinity, size: 1 },
] as const;
type Tier = (typeof TIERS)[number];

/** So that a report of many rooms does not hold Redis up. The rest follow in the next. */
const MAX_TERMS_IN_REPORT = 5000;

type Filing = Pick<RoomRecord, "kind" | "metadata">;

export type IndexChange = [name: string, removed: string[], added: string[]];

export interface SeatQuery {
  readonly count: number;
  /** The kind and the match as they stand in a record, for rooms that are in no index. */
  readonly kind: string | undefined;
  readonly pairs: string[];
  /** For unnamed rooms and then for named ones: lists of terms. A room with all of one list fits. */
  readonly groups: string[][][];
}

export function seatQuery(match: RoomMetadata, count: number, kind?: string): SeatQuery {
  const pairs = pairsOf(match);
  const groups = (pairs.length > 0 ? [true, false] : [true]).map((unnamed) =>
    TIERS.filter(({ maxKeys }) => pairs.length <= maxKeys).map((tier) =>
      combinations(pairs, tier.size)
        .filter(({ length }) => length === Math.min(tier.size, pairs.length))
        .map((some) => termOf(kind, unnamed, tier, some)),
    ),
  );
  return { count, kind: JSON.stringify(kind), pairs, groups };
}

/** This server's index of free seats as Redis has it, and what must still change in it. */
export class SeatIndex {
  readonly #filed = new Map<string, Filing>();
  /** Undefined takes a room out. */
  readonly #unsent = new Map<string, Filing | undefined>();

  get isComplete(): boolean {
    return this.#unsent.size === 0;
  }

  /** Without a record, the room has closed. */
  update(name: string, room?: RoomRecord): void {
    const isFree = room && !room.locked && !room.hidden && room.players < room.capacity;
    const filing = isFree ? { kind: room.kind, metadata: room.metadata } : undefined;
    const isSame = JSON.stringify(filing) === JSON.stringify(this.#filed.get(name));
    if (isSame) this.#unsent.delete(name);
    else this.#unsent.set(name, filing);
  }

  clear(): void {
    this.#filed.clear();
    this.#unsent.clear();
  }

  take(): IndexChange[] {
    const changes: IndexChange[] = [];
    let terms = 0;
    for (const [name, filing] of this.#unsent) {
      if (terms >= MAX_TERMS_IN_REPORT) break;
      const [old, fresh] = [termsOf(name, this.#filed.get(name)), termsOf(name, filing)];
      changes.push([writeName(name), without(old, fresh), without(fresh, old)]);
      terms += old.size + fresh.size;
      this.#unsent.delete(name);
      if (filing) this.#filed.set(name, filing);
      else this.#filed.delete(name);
    }
    return changes;
  }
}

function termsOf(name: string, filing: Filing | undefined): Set<string> {
  if (!filing) return new Set();
  const { kind, metadata } = filing;
  const pairs = pairsOf(metadata);
  const tier = TIERS.find(({ maxKeys }) => pairs.length <= maxKeys)!;
  const unnamed = name.startsWith("~");
  return new Set(combinations(pairs, tier.size).map((some) => termOf(kind, unnamed, tier, some)));
}

/** 48 bits, which a sorted set's score holds exactly. The server checks each offer again. */
function termOf(
  kind: string | undefined,
  unnamed: boolean,
  { size }: Tier,
  pairs: string[],
): string {
  const text = `${JSON.stringify(kind) ?? ""}${unnamed},${size},${pairs}`;
  return `${createHash("sha256").update(text).digest().readUIntBE(0, 6)}`;
}

function pairsOf(metadata: RoomMetadata): string[] {
  return Object.entries(metadata)
    .map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`)
    .sort();
}

/** All of at most `size` items, with the empty one. */
function combinations(items: string[], size: number): string[][] {
  const all: string[][] = [[]];
  for (const item of items) {
    all.push(...all.filter(({ length }) => length < size).map((some) => [...some, item]));
  }
  return all;
}

function without(terms: Set<string>, others: Set<string>): string[] {
  return [...terms].filter((term) => !others.has(term));
}
