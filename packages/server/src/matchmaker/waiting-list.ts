import { Refusal } from "../rooms/refusal.ts";
import type { Player } from "../rooms/room.ts";
import type { Rules, WaitOptions } from "./options.ts";

interface Member {
  readonly player: Player;
  resolve(ticket: string): void;
  reject(error: unknown): void;
}

export interface Party {
  readonly key: string | undefined;
  readonly size: number;
  readonly members: Member[];
  rating: number;
  /** When its last player came. */
  since: number;
  /** A room is being made for it. */
  isMatched: boolean;
  /** Since when no room could be made for it. */
  stuckSince?: number;
}

/** Who waits, and with whom. Each who is added gets one ticket or one error. */
export class WaitingList {
  readonly #rules: Rules;
  readonly #parties: Set<Party> = new Set();
  readonly #byKey: Map<string | undefined, Party> = new Map();
  readonly #byPlayer: Map<number, Party> = new Map();

  constructor(rules: Rules) {
    this.#rules = rules;
  }

  get size(): number {
    return this.#byPlayer.size;
  }

  has(party: Party): boolean {
    return this.#parties.has(party);
  }

  /** The whole parties without a match, those that have waited longest first. */
  ready(): Party[] {
    return [...this.#parties]
      .filter(({ members, size, isMatched }) => members.length === size && !isMatched)
      .sort((a, b) => a.since - b.since);
  }

  add(player: Player, options: WaitOptions, now: number): Promise<string> {
    const { rating = 0, party: key, partySize: size = 1 } = options;
    const party = this.#byKey.get(key) ?? {
      key,
      size,
      members: [],
      rating: 0,
      since: now,
      isMatched: false,
    };
    if (this.#byPlayer.has(player.id)) {
      throw new Refusal("ALREADY_WAITING", "The player is in the queue already.");
    }
    if (this.size >= this.#rules.maxWaiting) throw new Refusal("QUEUE_FULL", "The queue is full.");
    const fits = Number.isInteger(size) && size <= this.#rules.size && size === party.size;
    if (!fits || party.members.length >= size) {
      throw new Refusal("BAD_PARTY", "The party is full, or its size does not fit.");
    }
    party.rating += rating / size;
    party.since = now;
    this.#parties.add(party);
    this.#byPlayer.set(player.id, party);
    if (key !== undefined) this.#byKey.set(key, party);
    return new Promise((resolve, reject) => party.members.push({ player, resolve, reject }));
  }

  /** Its party cannot go on without it. */
  drop({ id }: Player): void {
    const party = this.#byPlayer.get(id);
    for (const { player, reject } of party ? this.#remove(party) : []) {
      reject(
        player.id === id
          ? new Refusal("LEFT_QUEUE", "The player has left the queue.")
          : new Refusal("PARTY_LEFT", "A player of the party has left the queue."),
      );
    }
  }

  /** `tickets` are in the order of the members. */
  grant(party: Party, tickets: readonly string[]): void {
    this.#remove(party).forEach(({ resolve }, at) => resolve(tickets[at]!));
  }

  fail(party: Party, error: unknown): void {
    for (const { reject } of this.#remove(party)) reject(error);
  }

  #remove(party: Party): Member[] {
    if (!this.#parties.delete(party)) return [];
    this.#byKey.delete(party.key);
    for (const { player } of party.members) this.#byPlayer.delete(player.id);
    return party.members;
  }
}
