import { RaskError, type RoomMetadata } from "@rask/connection";
import { checkNotice, Emitter, publicFace } from "@rask/connection/internal-server";
import {
  Audience,
  type EncodedEvent,
  encodeEvent,
  type Fields,
  World,
} from "@rask/replication/internal-server";
import type { RoomRecord } from "../directory/room-directory.ts";
import { checkInteger } from "../limits.ts";
import { checkMetadata } from "./metadata.ts";
import { ROOM_MEMBERS } from "./public-members.ts";
import { interestOf } from "./room-interest.ts";
import { RoomTimers } from "./room-timers.ts";
import type { Player, Room, RoomInterest, RoomNotices, StateCheck } from "./room.ts";
import { type Occupant, Seat, type SeatParts, type SeatRoom } from "./seat.ts";

const NOTICES = "tick join leave away back close";

/** A running room. */
export class LiveRoom implements Room, SeatRoom {
  readonly name: string;
  readonly seats: Map<number, Seat> = new Map();
  /** The seats and the room as game code holds them. */
  readonly players: Map<number, Player> = new Map();
  readonly face: Room;
  readonly world: World;
  readonly audience: Audience;
  readonly report = (error: unknown): void =>
    this.#parts.reporter.error(error, "Game code threw.", this.face);
  readonly notices: Emitter<RoomNotices> = new Emitter(this.report);
  readonly events: Emitter<Record<string, [Fields, Player]>> = new Emitter(this.report);
  isOpen: boolean = true;
  stateCheck: StateCheck | undefined;
  readonly #parts: SeatParts;
  /** Called when the room's record has changed or the room has closed. */
  readonly #changed: (room: LiveRoom) => void;
  readonly #timers: RoomTimers = new RoomTimers(this.report);
  readonly #historyTicks: number;
  #tick: number = 0;
  #isCommitting: boolean = false;
  #settings: Pick<RoomRecord, "metadata" | "capacity" | "locked" | "hidden">;

  constructor(
    parts: SeatParts,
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
    this.face = publicFace<Room>(this, ROOM_MEMBERS);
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

  on: Room["on"] = (name, listener) => this.notices.on(checkNotice(name, NOTICES), listener);

  onEvent(name: string, listener: (event: never, player: Player) => unknown): () => void {
    this.#parts.settings.schema.event(name);
    return this.events.on(name, listener as (event: Fields, player: Player) => unknown);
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

  setInterest(interest: RoomInterest | undefined): void {
    this.audience.setInterest(interest && interestOf(this, interest));
  }

  broadcast(name: string, event: unknown, options?: { except?: Player }): void {
    const encoded = this.encode(name, event);
    for (const seat of this.seats.values()) if (seat.face !== options?.except) seat.queue(encoded);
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

  encode(name: string, event: unknown): EncodedEvent {
    const { schema, limits } = this.#parts.settings;
    return encodeEvent(schema, name, event, limits.maxMessageBytes);
  }

  seatOf(secret: string): Seat | undefined {
    return [...this.seats.values()].find((seat) => !seat.plain && seat.key.fits(secret));
  }

  /** Makes a seat, or throws why not. `admit` must follow at once. */
  reserve(occupant: Occupant): Seat {
    if (!this.isOpen) throw new RaskError("ROOM_CLOSED", "The room has closed.");
    if (this.locked) throw new RaskError("ROOM_LOCKED", "The room is locked.");
    if (this.seats.size >= this.capacity) {
      throw new RaskError("ROOM_FULL", `The room is at its roomCapacity (${this.capacity}).`);
    }
    return new Seat(this.#parts, this, occupant);
  }

  admit(seat: Seat): void {
    this.seats.set(seat.id, seat);
    this.players.set(seat.id, seat.face);
    this.#changed(this);
    this.#parts.reporter.logger.debug({ room: this.name, player: seat.id }, "A player joined.");
    this.notices.emit("join", seat.face);
  }

  remove(seat: Seat, { code }: RaskError): void {
    this.seats.delete(seat.id);
    this.players.delete(seat.id);
    this.#parts.reporter.logger.debug({ room: this.name, player: seat.id, code }, "A player left.");
    this.notices.emit("leave", seat.face, code);
    for (const record of [...this.world.ownedBy(seat.id)]) this.world.despawn(record);
    if (this.seats.size === 0) this.close();
    else if (this.isOpen) this.#changed(this);
  }

  /** The server's own decision, so the players still get what game code did up to now. */
  evict(seats: readonly Seat[], error: RaskError): void {
    // All get the same last frame, before any `leave` listener or despawn changes the world.
    if (seats.some(({ session }) => session?.drain)) this.#commit();
    for (const seat of seats) seat.closeWhenSent(error);
    for (const seat of seats) seat.vacate(error);
  }

  end(error: RaskError): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.evict([...this.seats.values()], error);
    this.notices.emit("close");
    this.#timers.clear();
    this.#changed(this);
  }

  /** One fixed step, then the sending. */
  step(send: boolean): void {
    const { tickRate } = this.#parts.settings;
    this.#timers.run((++this.#tick * 1000) / tickRate);
    if (this.isOpen) this.notices.emit("tick", 1 / tickRate);
    if (send && this.isOpen) this.#commit();

    // Nobody leaves until all are served: game code would change the frame that is being sent.
    const failures: [Seat, unknown][] = [];
    const nowMs = this.#parts.clock.now();
    for (const seat of this.seats.values()) {
      try {
        seat.flush(nowMs, send);
      } catch (error) {
        failures.push([seat, error]);
      }
    }
    for (const [seat, error] of failures) seat.sendFailed(error);
  }

  #set(settings: Partial<RoomRecord>): void {
    this.#settings = { ...this.#settings, ...settings };
    if (this.isOpen) this.#changed(this);
  }

  /** Closes the world's frame and hands it to the views. */
  #commit(): void {
    // An interest is game code, and may kick a player, whose last packets then use this frame.
    if (this.#isCommitting) return;
    this.#isCommitting = true;
    this.audience.publish(this.world.commit(this.#tick));
    this.#isCommitting = false;
  }
}
