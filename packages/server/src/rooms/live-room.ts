import { RaskError, type RoomMetadata } from "@rask/connection";
import { publicFace } from "@rask/connection/internal-server";
import { Audience, type Fields, World } from "@rask/replication/internal-server";
import type { RoomRecord } from "../directory/room-directory.ts";
import { checkInteger } from "../limits.ts";
import { FrameSender } from "./frame-sender.ts";
import { checkMetadata } from "./metadata.ts";
import { ROOM_MEMBERS } from "./public-members.ts";
import { RoomEvents } from "./room-events.ts";
import { interestOf } from "./room-interest.ts";
import { RoomListeners } from "./room-listeners.ts";
import type { Occupant, RoomParts, SeatRoom } from "./room-parts.ts";
import { RoomRequests } from "./room-requests.ts";
import { RoomTimers } from "./room-timers.ts";
import type { BroadcastOptions, Player, Room, RoomInterest, StateCheck } from "./room.ts";
import { Roster } from "./roster.ts";
import { Seat } from "./seat.ts";

/** A running room. */
export class LiveRoom implements Room, SeatRoom<Seat> {
  readonly name: string;
  readonly roster: Roster;
  readonly seats: ReadonlyMap<number, Seat>;
  readonly players: ReadonlyMap<number, Player>;
  readonly face: Room;
  readonly world: World;
  readonly audience: Audience;
  readonly frames: FrameSender;
  readonly report = (error: unknown): void =>
    this.#parts.reporter.error(error, "Game code threw.", this.face);
  readonly notices: RoomListeners;
  readonly events: RoomEvents;
  readonly requests: RoomRequests;
  /** Why it has closed. */
  ending: RaskError | undefined;
  stateCheck: StateCheck | undefined;
  readonly #parts: RoomParts;
  /** Called when the room's record has changed or the room has closed. */
  readonly #changed: (room: LiveRoom) => void;
  readonly #timers: RoomTimers = new RoomTimers(this.report);
  readonly #historyTicks: number;
  #tick: number = 0;
  #settings: Pick<RoomRecord, "metadata" | "capacity" | "locked" | "hidden">;

  constructor(
    parts: RoomParts,
    name: string,
    metadata: RoomMetadata,
    changed: (room: LiveRoom) => void,
  ) {
    const { schema, limits, tickRate, roomCapacity } = parts.settings;
    this.name = name;
    this.#parts = parts;
    this.#changed = changed;
    this.#settings = { metadata, capacity: roomCapacity, locked: false, hidden: false };
    const historyTicks = (this.#historyTicks = schema.input
      ? (limits.rewindMs * tickRate) / 1000
      : 0);
    this.world = new World(schema, { maxEntities: limits.maxEntities, historyTicks });
    this.audience = new Audience(this.world);
    this.frames = new FrameSender(this.world, this.audience);
    this.events = new RoomEvents(parts.settings, this.world, this.report);
    this.requests = new RoomRequests(parts.settings, this.report);
    this.notices = new RoomListeners(this, parts.lastListeners);
    this.roster = new Roster(this, parts.reporter.logger);
    this.seats = this.roster.seats;
    this.players = this.roster.players;
    this.face = publicFace<Room>(this, ROOM_MEMBERS);
  }

  get isOpen(): boolean {
    return !this.ending;
  }

  get tick(): number {
    return this.#tick;
  }

  get record(): RoomRecord {
    return { ...this.#settings, name: this.name, players: this.seats.size };
  }

  get state(): Fields {
    return this.world.state.handle;
  }

  get entities(): Room["entities"] {
    return this.world.entities as never;
  }

  get metadata(): RoomMetadata {
    return this.#settings.metadata;
  }

  set metadata(metadata: RoomMetadata) {
    this.#set({ metadata: checkMetadata(metadata) });
  }

  get capacity(): number {
    return this.#settings.capacity;
  }

  set capacity(capacity: number) {
    this.#set({ capacity: checkInteger("capacity", capacity, 1) });
  }

  get locked(): boolean {
    return this.#settings.locked;
  }

  set locked(locked: boolean) {
    this.#set({ locked: !!locked });
  }

  get hidden(): boolean {
    return this.#settings.hidden;
  }

  set hidden(hidden: boolean) {
    this.#set({ hidden: !!hidden });
  }

  on: Room["on"] = (name, listener) => this.notices.on(name, listener as never);

  onEvent(name: string, listener: (event: never, player: Player) => unknown): () => void {
    return this.events.on(name, listener);
  }

  onRequest(name: string, handler: (args: never, player: Player) => unknown): () => void {
    return this.requests.on(name, handler);
  }

  after(delayMs: number, callback: () => unknown): () => void {
    return this.#timers.add(delayMs, false, callback);
  }

  every(intervalMs: number, callback: () => unknown): () => void {
    return this.#timers.add(intervalMs, true, callback);
  }

  spawn(type: string, fields?: object): never {
    return this.world.spawn(type, fields as Fields).handle as never;
  }

  despawn(entity: object): void {
    this.world.despawn(this.world.recordOf(entity));
  }

  teleport(entity: object): void {
    this.world.recordOf(entity).teleport();
  }

  setPriority(entity: object, priority: number): void {
    if (!Number.isFinite(priority) || priority <= 0) {
      throw new RaskError("BAD_CALL", "A priority must be a number above 0.");
    }
    this.world.recordOf(entity).priority = priority;
  }

  setGroup(entity: object, group: string | undefined): void {
    this.world.recordOf(entity).setGroup(checkGroup(group));
  }

  setInterest(interest: RoomInterest | undefined): void {
    this.audience.setInterest(interest && interestOf(this, interest, this.#parts.reporter));
  }

  broadcast(name: string, event: unknown, options?: BroadcastOptions): void {
    const { reporter } = this.#parts;
    const encoded = this.events.encode(name, event, options?.afterState);
    const [except, group] = [options?.except, checkGroup(options?.group)];
    reporter.checkOptions("broadcast", options, ["except", "group", "afterState"]);
    if (except && !except.stats) reporter.warnOnce("broadcast's except must be one player.");
    const skipped = except && this.roster.seatOf(except);
    for (const seat of this.seats.values()) {
      const hears = seat !== skipped && (group === undefined || seat.currentGroups().has(group));
      if (hears) seat.queue(encoded);
    }
  }

  checkState(check: StateCheck | undefined): void {
    this.stateCheck = check;
  }

  rewind<E extends object>(player: Player, entities: Iterable<E>): E[] {
    if (!this.#parts.settings.schema.input) {
      throw new RaskError(
        "BAD_CALL",
        "rewind needs a game with `input`, which says what was seen.",
      );
    }
    const claimed = this.seats.get(player.id)?.inputs?.viewTick ?? this.tick;
    const tick = Math.max(claimed, this.tick - this.#historyTicks);
    return Array.from(
      entities,
      (entity) => this.world.rewind(this.world.recordOf(entity), tick) as E,
    );
  }

  close(reason: string = "The room was closed."): void {
    this.end(new RaskError("ROOM_CLOSED", String(reason)));
  }

  seatOf(secret: string): Seat | undefined {
    return [...this.seats.values()].find((seat) => !seat.plain && seat.key.fits(secret));
  }

  /** Makes a seat, or throws why not. `roster.admit` must follow at once. */
  reserve(occupant: Occupant): Seat {
    if (this.ending) throw this.ending;
    if (this.locked) throw new RaskError("ROOM_LOCKED", "The room is locked.");
    if (this.seats.size >= this.capacity) {
      throw new RaskError("ROOM_FULL", `The room is at its roomCapacity (${this.capacity}).`);
    }
    return new Seat(this.#parts, this, occupant);
  }

  changed(): void {
    if (this.isOpen) this.#changed(this);
  }

  end(error: RaskError): void {
    if (this.ending) return;
    this.ending = error;
    this.frames.whenSent(() => {
      this.roster.evict([...this.seats.values()], error);
      this.notices.close();
      this.#timers.clear();
      this.#changed(this);
    });
  }

  step(): void {
    const { tickRate } = this.#parts.settings;
    this.#timers.run((++this.#tick * 1000) / tickRate);
    if (this.isOpen) this.notices.tick(1 / tickRate);
  }

  /** Follows each step. Without data, only what keeps the connections alive goes. */
  send(withData: boolean): void {
    try {
      this.frames.send(this.seats.values(), this.#tick, this.#parts.clock.now(), withData);
    } catch (error) {
      // Half a frame has reached the views, and no later one can mend that.
      this.#parts.reporter.error(error, "A room failed.", this.face);
      this.end(new RaskError("SERVER_ERROR", "The room has failed."));
    }
  }

  #set(settings: Partial<RoomRecord>): void {
    this.#settings = { ...this.#settings, ...settings };
    this.changed();
  }
}

function checkGroup(group: string | undefined): string | undefined {
  if (group === undefined || typeof group === "string") return group;
  throw new RaskError("BAD_CALL", "A group's name must be text.");
}
