import { RaskError } from "@rask/connection";
import { publicFace } from "@rask/connection/internal-server";
import { Audience, type World } from "@rask/replication/internal-server";
import type { RoomRecord } from "../directory/room-directory.ts";
import type { Kind } from "../kinds.ts";
import type { RoomProfile } from "../profile/profile.ts";
import { Profiler } from "../profile/profiler.ts";
import { copyOf } from "./copies.ts";
import { Door } from "./door.ts";
import { FrameSender } from "./frame-sender.ts";
import { JoinChecks } from "./join-checks.ts";
import {
  type OwnMember,
  ROOM_MEMBERS,
  type Setting,
  SETTING_MEMBERS,
  WORLD_MEMBERS,
  type WorldMember,
} from "./public-members.ts";
import { RoomEvents } from "./room-events.ts";
import type { RoomService } from "./room-handle.ts";
import { interestOf } from "./room-interest.ts";
import { RoomListeners } from "./room-listeners.ts";
import type { Occupant, RoomParts, SeatRoom } from "./room-parts.ts";
import type { RoomPlan } from "./room-plan.ts";
import { RoomRequests } from "./room-requests.ts";
import type { RoomSaver } from "./room-saver.ts";
import { RoomSettings } from "./room-settings.ts";
import { RoomSetup } from "./room-setup.ts";
import { RoomTimers } from "./room-timers.ts";
import { checkGroup, RoomWorld } from "./room-world.ts";
import type {
  BroadcastOptions,
  JoinRequest,
  Player,
  Room,
  RoomInterest,
  StateCheck,
} from "./room.ts";
import { Roster } from "./roster.ts";
import { hashOfSecret } from "./seat-key.ts";
import { Seat } from "./seat.ts";
import type { Farewell } from "./session.ts";
import { Tickets } from "./tickets.ts";
import { Vacancy } from "./vacancy.ts";

/** A room of this server, from the start of its loading. */
export class LiveRoom implements Pick<Room, OwnMember>, SeatRoom<Seat> {
  readonly name: string;
  readonly kind: string | undefined;
  readonly ofKind: Kind;
  readonly server: RoomService;
  readonly settings: RoomSettings;
  readonly roster: Roster;
  readonly seats: ReadonlyMap<number, Seat>;
  readonly players: ReadonlyMap<number, Player>;
  readonly spectators: ReadonlyMap<number, Player>;
  readonly face: Room;
  readonly world: World;
  readonly audience: Audience;
  readonly frames: FrameSender;
  readonly report = (error: unknown): void =>
    this.#parts.reporter.error(error, "Game code threw.", this.face);
  readonly notices: RoomListeners;
  readonly events: RoomEvents;
  readonly requests: RoomRequests;
  readonly profiler: Profiler;
  readonly checks: JoinChecks;
  readonly tickets: Tickets;
  readonly door: Door;
  readonly vacancy: Vacancy;
  readonly setup: RoomSetup;
  readonly restored: boolean;
  /** Only the first. Game code may assign its `face` another. */
  readonly data: Room["data"] = {};
  /** Undefined without a store. */
  saver: RoomSaver | undefined;
  /** It is about to be suspended, and starts no more requests. */
  isSettling: boolean = false;
  isSuspended: boolean = false;
  /** Why it has closed, or been suspended. */
  ending: RaskError | undefined;
  stateCheck: StateCheck | undefined;
  readonly #parts: RoomParts;
  /** Called when the room's record may have changed or the room has closed. */
  readonly #changed: (room: LiveRoom) => void;
  readonly #timers: RoomTimers;
  #tick: number;

  constructor(parts: RoomParts, plan: RoomPlan, changed: (room: LiveRoom) => void) {
    const { name, kind, metadata, hidden = false, isCreated, restored } = plan;
    const { limits, tickRate } = kind;
    const { clock, reporter, hooks } = parts;
    this.name = name;
    this.kind = kind.name;
    this.ofKind = kind;
    this.server = parts.service;
    this.#parts = parts;
    this.#changed = changed;
    this.restored = !!restored;
    this.#tick = restored?.tick ?? 0;
    this.#timers = new RoomTimers((this.#tick * 1000) / tickRate, this.report);
    this.settings = new RoomSettings(kind, { metadata, hidden }, () => this.#settingChanged());
    const ofWorld = new RoomWorld(this);
    this.world = ofWorld.world;
    this.audience = new Audience(this.world);
    this.frames = new FrameSender(this.world, this.audience);
    this.profiler = new Profiler(kind.schema, clock);
    this.events = new RoomEvents(kind, this.world, this.profiler, this.report);
    this.requests = new RoomRequests(kind, this.profiler, this.report);
    this.notices = new RoomListeners(this, parts.lastListeners);
    this.roster = new Roster(this, reporter.logger);
    this.seats = this.roster.seats;
    this.players = this.roster.players;
    this.spectators = this.roster.spectators;
    this.checks = new JoinChecks(hooks, this.report);
    this.tickets = new Tickets(this, clock, limits.ticketMs);
    this.door = new Door(this);
    this.vacancy = new Vacancy(this, clock, isCreated ? limits.ticketMs : 0);
    this.setup = new RoomSetup(this, hooks, reporter);
    this.face = joined(
      publicFace<Pick<Room, OwnMember>>(this, ROOM_MEMBERS),
      publicFace<Pick<Room, Setting>>(this.settings, SETTING_MEMBERS),
      publicFace<Pick<Room, WorldMember>>(ofWorld, WORLD_MEMBERS),
    );
  }

  get isOpen(): boolean {
    return !this.ending;
  }

  get tick(): number {
    return this.#tick;
  }

  get record(): RoomRecord {
    const { name, kind } = this;
    const { metadata, capacity, locked, hidden } = this.settings;
    const players = this.door.playerCount;
    return { name, ...(kind && { kind }), players, capacity, locked, hidden, metadata };
  }

  on: Room["on"] = (name, listener) => {
    if (name === "join") this.setup.noteListener("A join listener");
    return this.notices.on(name, listener as never);
  };

  checkJoin(check: (request: JoinRequest) => unknown): () => void {
    this.setup.noteListener("checkJoin");
    return this.checks.add(check);
  }

  async reserve(options?: { user?: unknown }): Promise<string> {
    this.#parts.reporter.checkOptions("reserve", options, ["user"]);
    const user = copyOf(options?.user);
    return this.door.enter({ take: () => this.tickets.issue(user) });
  }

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

  close(reason: string = "The room was closed."): void {
    this.end(new RaskError("ROOM_CLOSED", String(reason)));
  }

  async save(): Promise<void> {
    if (!this.saver) throw new RaskError("BAD_CALL", "room.save() needs a server with a `store`.");
    return this.saver.save();
  }

  profile(): RoomProfile {
    return this.profiler.start(this.seats);
  }

  seatOf(secret: string): Seat | undefined {
    const hash = hashOfSecret(secret);
    return [...this.seats.values()].find((seat) => !seat.plain && seat.key.fits(hash));
  }

  /** Only for an applicant whom the door lets in. `roster.admit` must follow at once. */
  newSeat(occupant: Occupant): Seat {
    return new Seat(this.#parts, this, occupant);
  }

  changed(): void {
    if (this.isOpen && this.setup.isDone) this.vacancy.update();
    if (this.isOpen) this.#changed(this);
  }

  end(error: RaskError): void {
    if (this.ending) return;
    this.#stop(error);
    this.frames.whenSent(() => {
      this.roster.evict([...this.seats.values()], error);
      this.notices.close();
      this.#timers.clear();
      this.#changed(this);
    });
  }

  /** Ends it here without a word to game code, between two ticks. Its clients wait for `Farewell`. */
  suspend(error: RaskError): Farewell {
    this.isSuspended = true;
    this.#stop(error);
    const farewells = Array.from(this.seats.values(), (seat) => seat.suspend(error));
    this.#timers.clear();
    this.#changed(this);
    return (url) => farewells.forEach((farewell) => farewell?.(url));
  }

  step(): void {
    const { tickRate } = this.ofKind;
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

  #stop(error: RaskError): void {
    this.ending = error;
    this.setup.stop(error);
    this.door.close(error);
    this.tickets.clear();
    this.vacancy.stop();
  }

  #settingChanged(): void {
    if (!this.isOpen || !this.setup.isDone) return;
    this.#changed(this);
    this.door.advanceSoon();
  }
}

function joined(...parts: Partial<Room>[]): Room {
  const members = parts.map((part) => Object.getOwnPropertyDescriptors(part));
  return Object.defineProperties({}, Object.assign({}, ...members)) as Room;
}
