import {
  asRaskError,
  EventReceiver,
  EventSender,
  isResumable,
  type LaneName,
  type LinkStats,
  newLinkStats,
  RaskError,
} from "@rask/connection/internal";
import type { PlayerState } from "@rask/replication";
import {
  type DecodedEvent,
  type EncodedEvent,
  type Fields,
  InputBuffer,
  View,
} from "@rask/replication/internal";
import type { Context } from "../context.ts";
import { backlogFull } from "../net/connection.ts";
import { RelayBudget } from "./relay-budget.ts";
import type { Session } from "./session.ts";
import type { LiveRoom } from "./live-room.ts";
import { OwnState } from "./own-state.ts";
import type { Player } from "./room.ts";
import { SeatKey } from "./seat-key.ts";

const SWEEP_TICKS = 32;

export interface Occupant {
  readonly user: unknown;
  readonly params: Fields;
  readonly plain: boolean;
}

/** A player's place in a room, and all that must outlive its connection. Game code sees a `Player`. */
export class Seat implements Player {
  readonly id: number;
  readonly user: unknown;
  readonly params: Player["params"];
  readonly plain: boolean;
  readonly stats: LinkStats = newLinkStats();
  readonly room: LiveRoom;
  readonly own: OwnState;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly relayBudget: RelayBudget;
  readonly key: SeatKey = new SeatKey();
  inputs: InputBuffer | undefined;
  view: View;
  session: Session | undefined;
  isGone: boolean = false;
  readonly #context: Context;
  #keptUntil: number = Infinity;
  #overflowed: boolean = false;

  constructor(context: Context, room: LiveRoom, { user, params, plain }: Occupant) {
    const { limits } = context;
    this.id = room.world.newId();
    this.user = user;
    this.params = Object.freeze(params);
    this.plain = plain;
    this.room = room;
    this.#context = context;
    this.own = new OwnState(room, this);
    this.sender = new EventSender(limits.maxBacklogBytes);
    this.receiver = new EventReceiver(limits.maxMessageBytes);
    this.relayBudget = new RelayBudget(limits, context.clock.now());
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
    return input && this.#context.schema.input!.toFields(input.values);
  }

  kick(reason: string = "The player was removed from the room."): void {
    const error = new RaskError("KICKED", String(reason));
    this.sendAway(error);
    this.vacate(error);
  }

  /** After an event is refused, no later one is taken, so that the player never sees a gap. */
  queue(event: EncodedEvent): void {
    if (this.plain || this.isGone || this.#overflowed) return;
    const { clock, speaker } = this.#context;
    this.#overflowed = !this.sender.add(event, clock.now());
    if (speaker !== this) speaker?.relayBudget.count(this, event);
  }

  /** Hands the player's events to game code. */
  speak(events: readonly DecodedEvent[]): void {
    this.#context.speaker = this;
    for (const [name, event] of events) if (!this.isGone) this.room.events.emit(name, event, this);
    this.#context.speaker = undefined;
    this.relayBudget.pay();
  }

  /** `restart`: the client has lost all it knew, as after a reload. */
  resume(restart: boolean, makeSession: () => Session): void {
    const wasAway = this.away;
    this.#detach(new RaskError("REPLACED", "The seat was resumed by another connection."));
    if (restart) {
      this.view.close();
      this.view = this.#startView();
      this.receiver.resume(0);
      this.own.restart();
    }
    this.session = makeSession();
    this.own.setAway(false);
    if (wasAway) this.room.notices.emit("back", this);
  }

  /** Throws what should be passed to `sendFailed`. */
  flush(nowMs: number, withData: boolean): void {
    if (this.#overflowed) throw backlogFull(this.#context);
    if (this.session) return this.session.flush(nowMs, withData);
    // Lets go of the entities that came and went while the player was away.
    if (this.room.tick % SWEEP_TICKS === 0) this.view.plan(0);
    if (nowMs < this.#keptUntil) return;
    const limit = `resumeMs (${this.#context.limits.resumeMs})`;
    throw new RaskError("SEAT_GONE", `The player did not come back within ${limit}.`);
  }

  sendFailed(error: unknown): void {
    if (!(error instanceof RaskError)) this.#context.report(error, "Sending failed.", this.room);
    this.fail(asRaskError(error, "SERVER_ERROR"));
  }

  /** The connection has ended or must end. The seat is kept if the network is to blame. */
  fail(error: RaskError): void {
    const { limits, clock } = this.#context;
    if (this.plain || limits.resumeMs === 0 || !isResumable(error)) return this.vacate(error);
    if (this.isGone) return;
    this.#detach(error);
    this.#keptUntil = clock.now() + limits.resumeMs;
    this.own.setAway(true);
    this.room.notices.emit("away", this);
  }

  /** The server's own decision, so the player still gets the state and events from before it. */
  sendAway(error: RaskError): void {
    this.session?.drain?.();
    this.#detach(error);
  }

  vacate(error: RaskError): void {
    if (this.isGone) return;
    const { counters } = this.#context;
    this.isGone = true;
    this.#detach(error);
    this.view.close();
    counters.packetsArrived += this.stats.packetsArrived;
    counters.packetsLost += this.stats.packetsLost;
    this.room.remove(this, error);
  }

  #detach(error: RaskError): void {
    const { session } = this;
    this.session = undefined;
    session?.close(error);
  }

  #startView(): View {
    const { schema, tickRate } = this.#context;
    this.inputs = schema.input && new InputBuffer(tickRate);
    return new View(this.room.world, this.id, this.inputs);
  }
}
