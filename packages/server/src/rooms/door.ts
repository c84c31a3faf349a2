import { RaskError, type RoomMetadata } from "@rask/connection";
import type { JoinChecks } from "./join-checks.ts";
import { matches } from "./metadata.ts";
import type { RoomSettings } from "./room-settings.ts";
import type { JoinRequest } from "./room.ts";

/** A client, or a reservation, that wants a seat. */
export interface Applicant<Result = unknown> {
  /** What `checkJoin` is asked. A reservation has none: its client is checked when it comes. */
  readonly request?: JoinRequest;
  readonly match?: RoomMetadata | undefined;
  /** Gives up its place, or its seat that is held. */
  readonly signal?: AbortSignal;
  /** Must fill the seat before it returns, or throw. */
  take(): Result;
}

interface DoorRoom {
  readonly settings: RoomSettings;
  readonly checks: JoinChecks;
  readonly players: { readonly size: number };
  readonly spectators: { readonly size: number };
  readonly tickets: { readonly size: number };
  /** The count of seats, or of those who wait for one, has changed. */
  changed(): void;
}

interface Entry extends Applicant {
  readonly queue: Queue;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Those who want one sort of seat. */
class Queue {
  /** For the room to open, or for a seat whose holder may yet be refused. In order of coming. */
  readonly waiting: Set<Entry> = new Set();
  /** Each holds a seat while the game checks it. */
  readonly holding: Set<Entry> = new Set();
}

/**
 * The one way into a room. A seat is always counted, as taken, as a ticket's or as held, and it goes
 * from one count to the next within a turn. In an open room without checks, nobody waits for a turn.
 */
export class Door {
  readonly #room: DoorRoom;
  readonly #players: Queue = new Queue();
  readonly #spectators: Queue = new Queue();
  /** All that have no answer yet, with what stops their checks. */
  readonly #entries: Map<Entry, (() => void) | undefined> = new Map();
  #isOpen: boolean = false;
  #ending: RaskError | undefined;
  #isAdvancing: boolean = false;

  constructor(room: DoorRoom) {
    this.#room = room;
  }

  /** Players' seats that are taken or held. Before the room opens, all who wait will want one. */
  get playerCount(): number {
    return this.#used(this.#players) + (this.#isOpen ? 0 : this.#players.waiting.size);
  }

  get isIdle(): boolean {
    return this.#entries.size === 0;
  }

  /** A player is on its way in. */
  get expectsPlayer(): boolean {
    const { waiting, holding } = this.#players;
    return this.#isAdvancing || waiting.size + holding.size + this.#room.tickets.size > 0;
  }

  /** For one who gives up, it still settles only when the game's code is done with it. */
  enter<Result>(applicant: Applicant<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const { request, signal } = applicant;
      if (this.#ending) throw this.#ending;
      const queue = request?.spectator ? this.#spectators : this.#players;
      const entry: Entry = { ...applicant, queue, resolve, reject };
      this.#entries.set(entry, undefined);
      if (request?.reserved) this.#hold(entry);
      else queue.waiting.add(entry);
      signal?.addEventListener("abort", () => this.#withdraw(entry), { once: true });
      this.advance();
    });
  }

  open(): void {
    this.#isOpen = true;
    for (const entry of this.#entries.keys()) {
      if (entry.signal?.aborted) this.#refuse(entry, entry.signal.reason);
    }
    this.advance();
  }

  close(error: RaskError): void {
    this.#ending = error;
    for (const [entry, stopChecks] of this.#entries) {
      if (!stopChecks || !entry.signal?.aborted) this.#refuse(entry, error);
    }
  }

  /** Lets in, or turns away, all who need not wait any longer. */
  advance(): void {
    this.#thenAdvance(() => {});
  }

  /** For a change that game code makes, in the middle of which no `join` or `close` may be told. */
  advanceSoon(): void {
    const isStill = this.isIdle && this.#room.players.size > 0;
    if (!isStill) queueMicrotask(() => this.advance());
  }

  /** Seating runs game code, which may come back here. What that changes is seen by the loop. */
  #thenAdvance(step: () => void): void {
    if (this.#isAdvancing) return step();
    this.#isAdvancing = true;
    step();
    while (this.#isOpen && (this.#serve(this.#players) || this.#serve(this.#spectators)));
    this.#isAdvancing = false;
    this.#room.changed();
  }

  /** Returns whether the first who waits has moved on. */
  #serve(queue: Queue): boolean {
    const [entry] = queue.waiting;
    if (!entry) return false;
    const objection = this.#objectionTo(entry);
    if (objection?.code === "ROOM_FULL" && queue.holding.size > 0) return false;
    queue.waiting.delete(entry);
    if (objection) this.#refuse(entry, objection);
    else this.#hold(entry);
    return true;
  }

  #hold(entry: Entry): void {
    const { checks } = this.#room;
    const { request, queue, signal } = entry;
    if (!request || checks.isEmpty) return this.#thenAdvance(() => this.#seat(entry));
    const checked = (refusal: RaskError | undefined): void => {
      queue.holding.delete(entry);
      const error = signal?.aborted ? signal.reason : (refusal ?? this.#objectionTo(entry));
      if (error) this.#refuse(entry, error);
      else this.#seat(entry);
    };
    queue.holding.add(entry);
    this.#entries.set(
      entry,
      checks.run(request, (refusal) => this.#thenAdvance(() => checked(refusal))),
    );
  }

  #objectionTo({ request, match, queue }: Entry): RaskError | undefined {
    const { metadata, locked, capacity, spectatorCapacity } = this.#room.settings;
    const full = (name: string, limit: number): RaskError | undefined =>
      this.#used(queue) < limit
        ? undefined
        : new RaskError("ROOM_FULL", `The room is at its ${name} (${limit}).`);
    if (request?.reserved) return undefined;
    if (!matches(metadata, match)) {
      return new RaskError("NO_MATCH", "No room has the metadata that was asked for.");
    }
    if (request?.spectator) return full("spectatorCapacity", spectatorCapacity);
    if (locked) return new RaskError("ROOM_LOCKED", "The room is locked.");
    return full("roomCapacity", capacity);
  }

  #used(queue: Queue): number {
    const { players, spectators, tickets } = this.#room;
    const seated = queue === this.#players ? players.size + tickets.size : spectators.size;
    return seated + queue.holding.size;
  }

  #seat(entry: Entry): void {
    this.#entries.delete(entry);
    try {
      entry.resolve(entry.take());
    } catch (error) {
      entry.reject(error);
    }
  }

  #withdraw(entry: Entry): void {
    const { waiting, holding } = entry.queue;
    if (waiting.has(entry) && this.#isOpen) this.#refuse(entry, entry.signal!.reason);
    else if (!waiting.delete(entry) && !holding.delete(entry)) return;
    this.advance();
  }

  #refuse(entry: Entry, error: unknown): void {
    this.#entries.get(entry)?.();
    this.#entries.delete(entry);
    entry.queue.waiting.delete(entry);
    entry.queue.holding.delete(entry);
    entry.reject(error);
  }
}
