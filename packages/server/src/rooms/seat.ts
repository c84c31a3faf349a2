import { type LaneName, type LinkStats, RaskError } from "@rask/connection";
import {
  asRaskError,
  EventReceiver,
  guarded,
  isResumable,
  newLinkStats,
  type OutgoingEvent,
  publicFace,
  ROLLED_BACK,
  UNBROKEN,
} from "@rask/connection/internal-server";
import type { PlayerState } from "@rask/replication";
import {
  type DecodedEvent,
  type EncodedEvent,
  type Fields,
  InputBuffer,
  type PeerView,
} from "@rask/replication/internal-server";
import { backlogFull } from "../limits.ts";
import type { SeatMeter } from "../meter/seat-meter.ts";
import { Answers } from "./answers.ts";
import { OwnState } from "./own-state.ts";
import { PLAYER_MEMBERS } from "./public-members.ts";
import type { Occupant, Return, RoomParts, SeatRoom } from "./room-parts.ts";
import type { Player, SendOptions } from "./room.ts";
import { SeatEvents } from "./seat-events.ts";
import { SeatKey } from "./seat-key.ts";
import type { Farewell, Session } from "./session.ts";

const SWEEP_TICKS = 32;
const serverError = (): RaskError => new RaskError("SERVER_ERROR", "The server has failed.");

/** A player's or spectator's place in a room, and all that must outlive its connection. */
export class Seat implements Player {
  readonly id: number;
  readonly user: unknown;
  readonly params: Player["params"];
  readonly plain: boolean;
  readonly spectator: boolean;
  readonly stats: LinkStats = newLinkStats();
  /** Only the first of them. Game code may assign its `face` another. */
  readonly groups: Set<string> = new Set();
  readonly room: SeatRoom<Seat>;
  /** What game code holds. */
  readonly face: Player;
  /** A spectator has none, so the others never hear of it. */
  readonly own: OwnState | undefined;
  readonly outgoing: SeatEvents;
  readonly receiver: EventReceiver;
  readonly answers: Answers = new Answers();
  readonly meter: SeatMeter;
  readonly key: SeatKey = new SeatKey();
  /** What the player has sent since its room began to settle. The next server hears it. */
  readonly unheard: DecodedEvent[] = [];
  inputs: InputBuffer | undefined;
  view: PeerView;
  session: Session | undefined;
  isGone: boolean = false;
  hasHadFrame: boolean = false;
  readonly #parts: RoomParts;
  #keptUntil: number = Infinity;
  /** Why the seat must end at the next flush. */
  #fault: RaskError | undefined;

  constructor(parts: RoomParts, room: SeatRoom<Seat>, occupant: Occupant) {
    const { user, params, plain, spectator, meter } = occupant;
    const { limits } = room.ofKind;
    this.id = occupant.id ?? room.world.newId();
    this.user = user;
    this.params = Object.freeze(params);
    this.plain = plain;
    this.spectator = spectator;
    this.room = room;
    this.#parts = parts;
    this.face = publicFace<Player>(this, PLAYER_MEMBERS);
    this.own = spectator ? undefined : new OwnState(room, this.face);
    this.outgoing = new SeatEvents(limits.maxBacklogBytes);
    this.outgoing.sender.onWritten = room.profiler.eventWritten;
    this.receiver = new EventReceiver(limits.maxMessageBytes);
    this.meter = meter;
    this.inputs = this.#newInputs();
    this.view = this.#newView();
    meter.open((error) => this.vacate(error));
  }

  get state(): PlayerState | undefined {
    return this.own?.state;
  }

  get away(): boolean {
    return !this.session && !this.isGone;
  }

  get lane(): LaneName {
    return this.session?.lane ?? "websocket";
  }

  send(name: string, event: unknown, options?: SendOptions): void {
    this.#parts.reporter.checkOptions("send", options, ["afterState"]);
    this.queue(this.room.events.encode(name, event, options?.afterState));
  }

  setState(state: PlayerState, options?: { teleport?: boolean }): void {
    this.#parts.reporter.checkOptions("setState", options, ["teleport"]);
    if (!this.own) throw new RaskError("BAD_CALL", "A spectator has no state.");
    if (!this.isGone) this.own.overrule(state, options?.teleport, this.#parts.clock.now());
  }

  nextInput(): Fields | undefined {
    const input = this.inputs?.take(this.room.tick);
    return input && this.room.ofKind.schema.input!.toFields(input.values);
  }

  kick(reason: string = "The player was removed from the room."): void {
    this.room.roster.evict([this], new RaskError("KICKED", String(reason)));
  }

  /** After an event is refused, no later one is taken, so that the player never sees a gap. */
  queue(event: OutgoingEvent): void {
    if (this.plain || this.isGone || this.#fault) return;
    const isTaken = this.outgoing.sender.add(event, this.#parts.clock.now());
    if (!isTaken) this.#fault = backlogFull(this.room.ofKind.limits);
    this.meter.hears(event);
  }

  /** It is sent once the player has all that game code did up to now. */
  answer(answer: EncodedEvent): void {
    const { limits } = this.room.ofKind;
    if (this.answers.backlogBytes > limits.maxBacklogBytes) this.#fault ??= backlogFull(limits);
    if (!this.isGone && !this.#fault) this.answers.add(answer, this.room.world.openFrame);
  }

  /** Hands the player's events and requests to game code. */
  speak(events: readonly DecodedEvent[]): void {
    const { room } = this;
    this.meter.payFor(events.length, () => {
      for (const event of events) {
        if (this.isGone) return;
        const waits = room.isSettling && (event.id !== undefined || this.unheard.length > 0);
        if (waits) this.unheard.push(event);
        else if (event.id === undefined) room.events.emit(event, this);
        else room.requests.run(event, this);
      }
    });
  }

  currentGroups(): ReadonlySet<string> {
    const { groups } = this.face;
    const isSet = groups instanceof Set;
    let isValid = isSet;
    if (isSet) for (const group of groups) isValid &&= typeof group === "string";
    if (!isValid) this.#parts.reporter.warnOnce("player.groups must be a Set of strings.");
    return isSet ? groups : new Set();
  }

  /** Returns whether the seat is still there. A client whose session fails does not try again. */
  connect(openSession: () => Session): boolean {
    try {
      this.session = openSession();
    } catch (error) {
      this.vacate(serverError());
      throw error;
    }
    return !this.isGone;
  }

  resume({ isReload, standing, life, received }: Return, openSession: () => Session): void {
    const wasAway = this.away;
    this.#detach(new RaskError("REPLACED", "The seat was resumed by another connection."));
    if (isReload || standing === ROLLED_BACK) {
      this.inputs = this.#newInputs();
      this.receiver.resume(0);
      this.own?.restart(standing === ROLLED_BACK);
    }
    if (isReload || standing !== UNBROKEN) {
      this.room.audience.remove(this.view);
      this.view = this.#newView();
    }
    if (standing !== UNBROKEN) {
      const needs = { refs: [], frame: this.room.world.openFrame };
      const lacking = this.outgoing.takeForReturn(life, received);
      for (const bytes of lacking) this.queue({ bytes, reliable: true, needs });
    }
    if (!this.connect(openSession)) return;
    this.meter.back();
    this.own?.setAway(false);
    if (wasAway) this.room.roster.tell("back", this);
  }

  /** Throws what should be passed to `sendFailed`. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#fault) throw this.#fault;
    this.hasHadFrame ||= withData;
    if (this.session) {
      this.session.flush(nowMs, withData);
      if (withData && this.#queueAnswers(this.view)) this.session?.flush(nowMs, true);
      return;
    }
    // Lets go of the entities that came and went while the player was away.
    if (this.room.tick % SWEEP_TICKS === 0) this.view.sweep();
    if (nowMs < this.#keptUntil) return;
    const limit = `resumeMs (${this.room.ofKind.limits.resumeMs})`;
    throw new RaskError("SEAT_GONE", `The player did not come back within ${limit}.`);
  }

  sendFailed(error: unknown): void {
    if (!(error instanceof RaskError))
      this.#parts.reporter.error(error, "Sending failed.", this.room.face);
    this.fail(asRaskError(error, "SERVER_ERROR"));
  }

  /** The connection has ended or must end. The seat is kept if the network is to blame. */
  fail(error: RaskError): void {
    const { clock } = this.#parts;
    const { limits } = this.room.ofKind;
    if (this.plain || limits.resumeMs === 0 || !isResumable(error)) return this.vacate(error);
    if (this.isGone) return;
    this.#detach(error);
    this.#keptUntil = clock.now() + this.meter.away();
    this.own?.setAway(true);
    this.room.roster.tell("away", this);
  }

  /** A seat from a save waits as after a drop. */
  restored(): void {
    const keptMs = this.plain ? 0 : this.room.ofKind.limits.resumeMs;
    this.#keptUntil = this.#parts.clock.now() + keptMs;
    this.own?.setAway(true);
  }

  /** Before the room's last save here: each request gets its answer, and a seat that cannot go on ends. */
  settle(shutdown: RaskError): void {
    const unknown = new RaskError("OUTCOME_UNKNOWN", "The room moved while the request ran.");
    for (const turnDown of this.answers.running) turnDown(unknown);
    this.#queueAnswers();
    if (this.plain || this.#fault) this.vacate(this.#fault ?? shutdown);
  }

  suspend(error: RaskError): Farewell | undefined {
    const farewell = this.session?.suspend?.(error);
    if (farewell) this.session = undefined;
    this.#end(error);
    return farewell;
  }

  /** Closes the connection, after all that it still had to send. */
  closeWhenSent(error: RaskError): void {
    this.#queueAnswers();
    this.#guarded(() => this.session?.drain?.());
    this.#detach(error);
  }

  vacate(error: RaskError): void {
    if (this.isGone) return;
    this.#end(error);
    this.room.roster.remove(this, error);
  }

  #end(error: RaskError): void {
    const { counters } = this.#parts;
    this.isGone = true;
    this.meter.close();
    this.#detach(error);
    this.room.audience.remove(this.view);
    counters.packetsArrived += this.stats.packetsArrived;
    counters.packetsLost += this.stats.packetsLost;
  }

  /** Returns whether any was ready. */
  #queueAnswers(view?: PeerView): boolean {
    if (this.answers.backlogBytes === 0) return false;
    const ready = this.answers.takeReady(view);
    for (const answer of ready) this.queue(answer);
    return ready.length > 0;
  }

  #detach(error: RaskError): void {
    const { session } = this;
    this.session = undefined;
    this.#guarded(() => session?.close(error));
  }

  /** An injected part may throw. What the session had in flight is then unknown, so none can follow. */
  #guarded(action: () => void): void {
    guarded((error) => {
      this.#fault = serverError();
      this.#parts.reporter.error(error, "Closing failed.", this.room.face);
    }, action);
  }

  #newInputs(): InputBuffer | undefined {
    const { schema, tickRate } = this.room.ofKind;
    return schema.input && new InputBuffer(tickRate);
  }

  #newView(): PeerView {
    return this.room.audience.add(this.id, this.inputs, () => this.currentGroups());
  }
}
