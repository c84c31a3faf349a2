import { checkNotice, Emitter, RaskError, type RoomMetadata } from "@rask/connection/internal";
import {
  type EncodedEvent,
  encodeEvent,
  EntityRecord,
  type Fields,
  GameError,
  PLAYER_TYPE,
  World,
} from "@rask/replication/internal";
import type { Context } from "../context.ts";
import type { RoomRecord } from "../directory/room-directory.ts";
import { checkInteger } from "../limits.ts";
import { checkMetadata } from "./metadata.ts";
import { interestOf } from "./room-interest.ts";
import { RoomTimers } from "./room-timers.ts";
import type { Player, Room, RoomInterest, RoomNotices, StateCheck } from "./room.ts";
import { type Occupant, Seat } from "./seat.ts";

const NOTICES = "tick join leave away back close";

/** A running room. Game code sees it through the narrower `Room`. */
export class LiveRoom implements Room {
  readonly name: string;
  readonly players: Map<number, Seat> = new Map();
  readonly world: World;
  readonly report = (error: unknown): void => this.#context.report(error, "Game code threw.", this);
  readonly notices: Emitter<RoomNotices> = new Emitter(this.report);
  readonly events: Emitter<Record<string, [Fields, Player]>> = new Emitter(this.report);
  tick: number = 0;
  isOpen: boolean = true;
  stateCheck: StateCheck | undefined;
  readonly #context: Context;
  /** Called when the room's record has changed or the room has closed. */
  readonly #changed: (room: LiveRoom) => void;
  readonly #timers: RoomTimers = new RoomTimers(this.report);
  readonly #historyTicks: number;
  #settings: Pick<RoomRecord, "metadata" | "capacity" | "locked" | "hidden">;

  constructor(
    context: Context,
    name: string,
    metadata: RoomMetadata,
    changed: (room: LiveRoom) => void,
  ) {
    const { schema, limits, tickRate, roomCapacity } = context;
    this.name = name;
    this.#context = context;
    this.#changed = changed;
    this.#settings = { metadata, capacity: roomCapacity, locked: false, hidden: false };
    const historyTicks = (this.#historyTicks = schema.input
      ? (limits.rewindMs * tickRate) / 1000
      : 0);
    this.world = new World(schema, { maxEntities: limits.maxEntities, historyTicks });
  }

  get record(): RoomRecord {
    return { ...this.#settings, name: this.name, players: this.players.size };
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
    this.#context.schema.event(name);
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
    this.world.despawn(this.#recordOf(entity));
  }

  teleport(entity: object): void {
    this.#recordOf(entity).teleport();
  }

  setPriority(entity: object, priority: number): void {
    if (!Number.isFinite(priority) || priority <= 0) {
      throw new RaskError("BAD_CALL", "A priority must be a number above 0.");
    }
    this.#recordOf(entity).priority = priority;
  }

  setInterest(interest: RoomInterest | undefined): void {
    this.world.setInterest(interest && interestOf(this, interest));
  }

  broadcast(name: string, event: unknown, options?: { except?: Player }): void {
    const encoded = this.encode(name, event);
    for (const seat of this.players.values()) if (seat !== options?.except) seat.queue(encoded);
  }

  checkState(check: StateCheck | undefined): void {
    this.stateCheck = check;
  }

  rewind<E extends object>(player: Player, entities: Iterable<E>): E[] {
    if (!this.#context.schema.input) {
      throw new RaskError(
        "BAD_CALL",
        "rewind needs a game with `input`, which says what was seen.",
      );
    }
    const claimed = (player as Seat).inputs?.viewTick ?? this.tick;
    const tick = Math.max(claimed, this.tick - this.#historyTicks);
    return Array.from(entities, (entity) => this.world.rewind(this.#recordOf(entity), tick) as E);
  }

  close(reason: string = "The room was closed."): void {
    this.end(new RaskError("ROOM_CLOSED", String(reason)));
  }

  encode(name: string, event: unknown): EncodedEvent {
    const { schema, limits } = this.#context;
    return encodeEvent(schema, name, event, limits.maxMessageBytes);
  }

  seatOf(secret: string): Seat | undefined {
    return [...this.players.values()].find((seat) => !seat.plain && seat.key.fits(secret));
  }

  /** Makes a seat, or throws why not. `admit` must follow at once. */
  reserve(occupant: Occupant): Seat {
    if (!this.isOpen) throw new RaskError("ROOM_CLOSED", "The room has closed.");
    if (this.locked) throw new RaskError("ROOM_LOCKED", "The room is locked.");
    if (this.players.size >= this.capacity) {
      throw new RaskError("ROOM_FULL", `The room is at its roomCapacity (${this.capacity}).`);
    }
    return new Seat(this.#context, this, occupant);
  }

  admit(seat: Seat): void {
    this.players.set(seat.id, seat);
    this.#changed(this);
    this.#context.logger.debug({ room: this.name, player: seat.id }, "A player joined.");
    this.notices.emit("join", seat);
  }

  remove(seat: Seat, { code }: RaskError): void {
    this.players.delete(seat.id);
    this.#context.logger.debug({ room: this.name, player: seat.id, code }, "A player left.");
    this.notices.emit("leave", seat, code);
    for (const record of [...this.world.ownedBy(seat.id)]) this.world.despawn(record);
    if (this.players.size === 0) this.close();
    else if (this.isOpen) this.#changed(this);
  }

  end(error: RaskError): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    // All get the same last world, before any `leave` listener or despawn changes it.
    const seats = [...this.players.values()];
    for (const seat of seats) seat.sendAway(error);
    for (const seat of seats) seat.vacate(error);
    this.notices.emit("close");
    this.#timers.clear();
    this.#changed(this);
  }

  /** One fixed step, then the sending. */
  step(send: boolean): void {
    const { tickRate, clock } = this.#context;
    this.#timers.run((++this.tick * 1000) / tickRate);
    if (this.isOpen) this.notices.emit("tick", 1 / tickRate);
    if (send && this.isOpen) this.world.commit(this.tick);

    // Nobody leaves until all are served: game code would change the frame that is being sent.
    const failures: [Seat, unknown][] = [];
    const nowMs = clock.now();
    for (const seat of this.players.values()) {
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

  #recordOf(entity: object): EntityRecord {
    const record = EntityRecord.of(entity);
    if (record?.isIn(this.world) && record.shape.index > PLAYER_TYPE) return record;
    throw new GameError("UNKNOWN_ENTITY", "That is not an entity which this room has spawned.");
  }
}
