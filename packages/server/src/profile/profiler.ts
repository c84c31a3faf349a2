import { type Clock, RaskError } from "@rask/connection";
import {
  EntityRecord,
  type EntryCost,
  type PeerView,
  type Schema,
  type Shape,
} from "@rask/replication/internal-server";
import type { RoomProfile } from "./profile.ts";
import { addTo, Tally } from "./tally.ts";

type Seats = ReadonlyMap<number, { readonly view: PeerView }>;

/** Hands what a room does to its running profiles. Callers ask `isOn` before they measure anything. */
export class Profiler {
  readonly #schema: Schema;
  readonly #clock: Clock;
  readonly #running: Set<{ tally: Tally }> = new Set();
  readonly #unheardEvents: Map<string, number> = new Map();
  readonly #unheardRequests: Map<string, number> = new Map();
  #tickMs: number = 0;

  constructor(schema: Schema, clock: Clock) {
    this.#schema = schema;
    this.#clock = clock;
  }

  get isOn(): boolean {
    return this.#running.size > 0;
  }

  start(seats: Seats): RoomProfile {
    const own = { tally: new Tally(this.#schema, this.#clock.now()) };
    this.#running.add(own);
    return {
      read: () => {
        const nowMs = this.#clock.now();
        const report = own.tally.report(nowMs);
        const events = Object.fromEntries(this.#unheardEvents);
        const requests = Object.fromEntries(this.#unheardRequests);
        own.tally = new Tally(this.#schema, nowMs);
        return { ...report, unhandled: { events, requests } };
      },
      visibleFields: (player, entity) => visibleFields(seats.get(player.id)?.view, entity),
      stop: () => void this.#running.delete(own),
    };
  }

  /** Other rooms run between the two halves of a tick, so each is timed by itself. */
  time(half: "step" | "send", work: () => void): void {
    const startedAt = this.#clock.now();
    work();
    this.#tickMs += this.#clock.now() - startedAt;
    if (half === "step") return;
    for (const { tally } of this.#running) tally.addTick(this.#tickMs);
    this.#tickMs = 0;
  }

  packetSent(bytes: number, copyBytes: number): void {
    for (const { tally } of this.#running) tally.addPacket(bytes, copyBytes);
  }

  readonly entryWritten = (shape: Shape, cost: EntryCost, share: number): void => {
    for (const { tally } of this.#running) tally.addEntry(shape, cost, share);
  };

  readonly eventWritten = (event: Uint8Array, bytes: number): void => {
    if (this.isOn) for (const { tally } of this.#running) tally.addEvent(event, bytes);
  };

  /** Counted at all times, so that a profile also knows of the mistakes before it. */
  unhandled(sort: "event" | "request", name: string): void {
    addTo(sort === "event" ? this.#unheardEvents : this.#unheardRequests, name, 1);
  }
}

function visibleFields(view: PeerView | undefined, entity: object): string[] | undefined {
  const record = EntityRecord.of(entity);
  if (!record)
    throw new RaskError("BAD_CALL", "visibleFields needs an entity or a player's state.");
  if (!view?.sees(record)) return undefined;
  const { fields, jumps } = record.shape;
  const allowed = view.allowedOf(record);
  return fields
    .filter(({ flag }, at) => at !== jumps && allowed & (1 << flag))
    .map(({ name }) => name);
}
