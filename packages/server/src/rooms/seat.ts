import { type Clock, type LaneName, type LinkStats, RaskError } from "@rask/connection";
import {
  asRaskError,
  EventReceiver,
  EventSender,
  isResumable,
  newLinkStats,
  publicFace,
} from "@rask/connection/internal-server";
import type { PlayerState } from "@rask/replication";
import {
  type Audience,
  type DecodedEvent,
  type EncodedEvent,
  type Fields,
  InputBuffer,
  type PeerView,
} from "@rask/replication/internal-server";
import { backlogFull } from "../limits.ts";
import type { Reporter } from "../reporter.ts";
import type { Settings } from "../settings.ts";
import type { Counters } from "../stats.ts";
import { OwnState, type StateRoom } from "./own-state.ts";
import { PLAYER_MEMBERS } from "./public-members.ts";
import { RelayBudget, type RelayMeter } from "./relay-budget.ts";
import type { Player, Room } from "./room.ts";
import { SeatKey } from "./seat-key.ts";
import type { Session } from "./session.ts";

export interface SeatParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly counters: Counters;
  readonly relayMeter: RelayMeter;
}

/** What a seat and its session may use of their room. */
export interface SeatRoom extends StateRoom {
  readonly name: string;
  readonly tick: number;
  readonly face: Room;
  readonly audience: Audience;
  readonly seats: ReadonlyMap<number, Seat>;
  readonly notices: { emit(name: "away" | "back", player: Player): void };
  readonly events: { emit(name: string, event: Fields, player: Player): void };
  encode(name: string, event: unknown): EncodedEvent;
  evict(seats: readonly Seat[], error: RaskError): void;
  remove(seat: Seat, error: RaskError): void;
}

const SWEEP_TICKS = 32;

export interface Occupant {
  readonly user: unknown;
  readonly params: Fields;
  readonly plain: boolean;
}

/** A player's place in a room, and all that must outlive its connection. */
export class Seat implements Player {
  readonly id: number;
  readonly user: unknown;
  readonly params: Player["params"];
  readonly plain: boolean;
  readonly stats: LinkStats = newLinkStats();
  readonly room: SeatRoom;
  /** What game code holds. */
  readonly face: Player;
  readonly own: OwnState;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly relayBudget: RelayBudget;
  readonly key: SeatKey = new SeatKey();
  inputs: InputBuffer | undefined;
  view: PeerView;
  session: Session | undefined;
  isGone: boolean = false;
  readonly #parts: SeatParts;
  #keptUntil: number = Infinity;
  #overflowed: boolean = false;

  constructor(parts: SeatParts, room: SeatRoom, { user, params, plain }: Occupant) {
    const { limits } = parts.settings;
    this.id = room.world.newId();
    this.user = user;
    this.params = Object.freeze(params);
    this.plain = plain;
    this.room = room;
    this.#parts = parts;
    this.face = publicFace<Player>(this, PLAYER_MEMBERS);
    this.own = new OwnState(room, this.face);
    this.sender = new EventSender(limits.maxBacklogBytes);
    this.receiver = new EventReceiver(limits.maxMessageBytes);
    this.relayBudget = new RelayBudget(limits, parts.clock.now());
    this.view = this.#startView();
  }

  get state(): PlayerState | undefined {
    return this.own.state;
  }

  get away(): boolean {
    return !this.session && !this.isGone;
  }

  get lane(): LaneName {
    return this.session?.lane ?? "websocket";
  }

  send(name: string, event: unknown): void {
    this.queue(this.room.encode(name, event));
  }

  setState(state: PlayerState): void {
    if (!this.isGone) this.own.overrule(state);
  }

  nextInput(): Fields | undefined {
    const input = this.inputs?.take(this.room.tick);
    return input && this.#parts.settings.schema.input!.toFields(input.values);
  }

  kick(reason: string = "The player was removed from the room."): void {
    this.room.evict([this], new RaskError("KICKED", String(reason)));
  }

  /** After an event is refused, no later one is taken, so that the player never sees a gap. */
  queue(event: EncodedEvent): void {
    if (this.plain || this.isGone || this.#overflowed) return;
    const { clock, relayMeter } = this.#parts;
    this.#overflowed = !this.sender.add(event, clock.now());
    relayMeter.count(this.relayBudget, event);
  }

  /** Hands the player's events to game code. */
  speak(events: readonly DecodedEvent[]): void {
    this.#parts.relayMeter.charge(this.relayBudget, () => {
      for (const [name, event] of events) {
        if (!this.isGone) this.room.events.emit(name, event, this.face);
      }
    });
  }

  /** `restart`: the client has lost all it knew, as after a reload. */
  resume(restart: boolean, makeSession: () => Session): void {
    const wasAway = this.away;
    this.#detach(new RaskError("REPLACED", "The seat was resumed by another connection."));
    if (restart) {
      this.room.audience.remove(this.view);
      this.view = this.#startView();
      this.receiver.resume(0);
      this.own.restart();
    }
    this.session = makeSession();
    this.own.setAway(false);
    if (wasAway) this.room.notices.emit("back", this.face);
  }

  /** Throws what should be passed to `sendFailed`. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#overflowed) throw backlogFull(this.#parts.settings.limits);
    if (this.session) return this.session.flush(nowMs, withData);
    // Lets go of the entities that came and went while the player was away.
    if (this.room.tick % SWEEP_TICKS === 0) this.view.sweep();
    if (nowMs < this.#keptUntil) return;
    const limit = `resumeMs (${this.#parts.settings.limits.resumeMs})`;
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
    const { limits } = this.#parts.settings;
    if (this.plain || limits.resumeMs === 0 || !isResumable(error)) return this.vacate(error);
    if (this.isGone) return;
    this.#detach(error);
    this.#keptUntil = clock.now() + limits.resumeMs;
    this.own.setAway(true);
    this.room.notices.emit("away", this.face);
  }

  /** Closes the connection, after all that it still had to send. */
  closeWhenSent(error: RaskError): void {
    this.session?.drain?.();
    this.#detach(error);
  }

  vacate(error: RaskError): void {
    if (this.isGone) return;
    const { counters } = this.#parts;
    this.isGone = true;
    this.#detach(error);
    this.room.audience.remove(this.view);
    counters.packetsArrived += this.stats.packetsArrived;
    counters.packetsLost += this.stats.packetsLost;
    this.room.remove(this, error);
  }

  #detach(error: RaskError): void {
    const { session } = this;
    this.session = undefined;
    session?.close(error);
  }

  #startView(): PeerView {
    const { schema, tickRate } = this.#parts.settings;
    this.inputs = schema.input && new InputBuffer(tickRate);
    return this.room.audience.add(this.id, this.inputs);
  }
}
