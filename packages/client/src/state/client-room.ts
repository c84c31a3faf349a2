import { RaskError } from "@rask/connection";
import { type Emitter, guarded } from "@rask/connection/internal-client";
import { GameError, type PlayerState } from "@rask/replication";
import {
  type Change,
  decodeReply,
  type Downlink,
  type Fields,
  type Outbox,
  PLAYER_TYPE,
  Prediction,
  Replica,
  type ReplicaEntity,
  SEAT_TYPE,
  STATE_TYPE,
  type StateDecoder,
  type StateFormat,
} from "@rask/replication/internal-client";
import type { ClientNotices } from "../client.ts";
import type { Settings } from "../net/settings.ts";
import type { GameEvents } from "./game-events.ts";
import type { Requests } from "./requests.ts";
import { ServerClock } from "./server-clock.ts";

export interface ClientRoomHost {
  readonly notices: Emitter<ClientNotices>;
  readonly events: GameEvents;
  readonly requests: Requests;
  readonly outbox: Outbox;
  readonly report: (error: unknown) => void;
  isClosed(): boolean;
}

/** An input that is made this soon after drawing answers that picture. */
const PICTURE_MS = 100;

/** The room as this client knows it: received, interpolated and predicted. */
export class ClientRoom {
  readonly replica: Replica;
  time: ServerClock;
  /** The seat entities, without the fields that only Rask has use for. */
  readonly seats: Map<number, { away: boolean }> = new Map();
  /** How many more inputs wait at the server than it needs. */
  inputSurplus: number = 0;
  /** A correction that found no listener. It holds until the player sets a state of its own. */
  unheardCorrection: PlayerState | undefined;
  readonly #settings: Settings;
  readonly #host: ClientRoomHost;
  readonly #predictions: Map<ReplicaEntity, Prediction> = new Map();
  #decoding: [StateFormat<StateDecoder>, StateDecoder] | undefined;
  /** The last input that all of this player's entities are known to include. */
  #ownCurrentAt: number = 0;
  #newestTick: number = 0;
  #drawnAt: number = -Infinity;
  #drawnTick: number = 0;
  #isStepping: boolean = false;
  #owesRollback: boolean = false;

  constructor(settings: Settings, host: ClientRoomHost) {
    this.#settings = settings;
    this.#host = host;
    this.replica = new Replica(settings.schema);
    this.time = clockOf(settings);
  }

  /** A resumed session builds on what the decoder has read before. */
  decoderOf(format: StateFormat<StateDecoder>): StateDecoder {
    if (this.#decoding?.[0] !== format) {
      this.#decoding = [format, format.create(this.#settings.schema)];
    }
    return this.#decoding[1];
  }

  /** The room has been restored, and the settings are its new ones. */
  renew(isRollback: boolean): void {
    const { schema, welcome } = this.#settings;
    this.replica.renew(schema);
    this.time = clockOf(this.#settings);
    this.#decoding = undefined;
    this.#newestTick = welcome.tick;
    this.#drawnAt = -Infinity;
    this.#ownCurrentAt = this.inputSurplus = 0;
    this.#owesRollback ||= isRollback;
    for (const entity of this.#predictions.keys()) {
      const shape = schema.types.findLast(({ name }) => name === entity.shape.name);
      if (!this.#canPredict(shape)) this.#predictions.delete(entity);
    }
  }

  /** The first whole state of a connection is here. */
  completed(): void {
    const changes = this.replica.dropStale();
    const owesRollback = this.#owesRollback;
    this.#owesRollback = false;
    for (const [, entity] of changes) if (entity.shape.index === SEAT_TYPE) this.#seat(entity);
    for (const change of changes) if (!this.#host.isClosed()) this.#announce(change);
    if (owesRollback && !this.#host.isClosed()) this.#host.notices.emit("rollback");
  }

  /** Game code hears of a packet only after all of it is read and applied. */
  deliver(state: Downlink | undefined, encoded: readonly Uint8Array[], nowMs: number): void {
    const { schema, welcome } = this.#settings;
    const host = this.#host;
    const events = encoded.map((bytes) => decodeReply(schema, bytes));
    if (state) {
      this.time.sample((this.#newestTick = state.tick), nowMs);
      const viewTick = this.time.viewTick(nowMs);
      const ticksPerFrame = welcome.tickRate / welcome.sendRate;
      const changes = this.replica.apply(state, { viewTick, ticksPerFrame });
      for (const [, entity] of changes) if (entity.shape.index === SEAT_TYPE) this.#seat(entity);
      this.#reconcile(state, nowMs);
      for (const change of changes) if (!host.isClosed()) this.#announce(change);
    }
    events.forEach((event) => {
      if ("failure" in event || event.id !== undefined) return host.requests.answer(event);
      if (host.isClosed() || event.shape.fit === "unknown") return;
      host.events.deliver(event.shape.name, event.fields, event.bytes);
    });
  }

  announceCorrection(): void {
    const { notices } = this.#host;
    const state = this.unheardCorrection;
    if (!state || !notices.has("correction")) return;
    this.unheardCorrection = undefined;
    notices.emit("correction", state);
  }

  interpolated(handle: object): Fields {
    const entity = this.#entityOf(handle);
    const { shape } = entity;
    const nowMs = (this.#drawnAt = this.#settings.clock.now());
    this.#drawnTick = this.#shownTick(nowMs);
    const values =
      this.#predictions.get(entity)?.drawn(nowMs) ?? this.replica.valuesAt(entity, this.#drawnTick);
    const fields = shape.toFields(values);
    return shape.index > PLAYER_TYPE ? { ...fields, id: entity.id, owner: entity.owner } : fields;
  }

  addInput(fields: unknown): void {
    if (this.#isStepping) throw new RaskError("BAD_CALL", "A step function cannot send an input.");
    const { ownSchema, schema, clock } = this.#settings;
    // A server that has no input passes over it, as over any field that it does not know.
    if (!schema.input) return void ownSchema.inputShape();
    const nowMs = clock.now();
    const seen = nowMs - this.#drawnAt < PICTURE_MS ? this.#drawnTick : this.#shownTick(nowMs);
    const input = this.#host.outbox.addInput(fields, seen);
    for (const prediction of this.#predictions.values()) prediction.apply(input, nowMs);
  }

  predict(handle: object, step: (state: Fields, input: Fields, seconds: number) => void): object {
    const { schema, ownSchema, welcome } = this.#settings;
    const { outbox, report } = this.#host;
    const entity = this.#entityOf(handle);
    const { shape, id, owner } = entity;
    if (owner !== welcome.player) {
      const message = `Only its owner can predict ${shape.name} ${id}, and that is not this player.`;
      throw new GameError("NOT_OWNER", message);
    }
    ownSchema.inputShape();
    if (!this.#canPredict(shape)) return { state: entity.handle, corrections: 0, stop: () => {} };
    entity.input = Math.max(entity.input, this.#ownCurrentAt);
    const seconds = 1 / welcome.tickRate;
    const run = (state: Fields, input: Fields): void => {
      this.#isStepping = true;
      guarded(report, step, state, input, seconds);
      this.#isStepping = false;
    };
    const prediction = new Prediction(entity, schema.input!, run, 1000 * seconds, outbox.inputs);
    const predictions = this.#predictions.set(entity, prediction);
    return {
      state: prediction.state,
      get corrections() {
        return prediction.corrections;
      },
      stop: () => void (predictions.get(entity) === prediction && predictions.delete(entity)),
    };
  }

  /** Not if the server's rules have other fields than the step knows. */
  #canPredict(shape: ReplicaEntity["shape"] | undefined): boolean {
    return shape?.fit === "same" && this.#settings.schema.input?.fit === "same";
  }

  #seat({ id, alive, handle }: ReplicaEntity): void {
    if (alive) this.seats.set(id, Object.assign(this.seats.get(id) ?? {}, { away: !!handle.away }));
    else this.seats.delete(id);
  }

  /** During a stall the picture stands at the newest state, though the clock runs on. */
  #shownTick(nowMs: number): number {
    return Math.min(this.time.viewTick(nowMs), this.#newestTick);
  }

  #reconcile({ input }: Downlink, nowMs: number): void {
    if (!input) return;
    const { welcome, warn } = this.#settings;
    const { player } = welcome;
    this.inputSurplus = input.surplus;
    if (input.ownAreCurrent) this.#ownCurrentAt = input.applied;
    for (const [entity, prediction] of this.#predictions) {
      entity.input = Math.max(entity.input, this.#ownCurrentAt);
      if (!entity.alive || entity.owner !== player) this.#predictions.delete(entity);
      else if (entity.input === input.applied || entity.isFromPieces) {
        prediction.reconcile(this.#host.outbox.inputs, nowMs);
      }
      if (entity.isFromPieces) {
        const advice = "Keep what moves in a small entity of its own.";
        warn(
          `A predicted ${entity.shape.name} took several packets, so it is corrected late. ${advice}`,
        );
      }
    }
  }

  #announce([kind, { id, shape, handle }, fields]: Change): void {
    const { notices, outbox } = this.#host;
    if (shape.index > PLAYER_TYPE) {
      const args = kind === "change" ? [shape.name, handle, fields] : [shape.name, handle];
      notices.emit(kind, ...(args as never));
    } else if (shape.index === STATE_TYPE) {
      notices.emit("state", fields);
    } else if (shape.index !== SEAT_TYPE) {
      if (kind !== "despawn") notices.emit("playerState", id, handle as unknown as PlayerState);
    } else if (id !== this.#settings.welcome.player) {
      if (kind !== "change") notices.emit(kind === "spawn" ? "join" : "leave", id);
      if (kind === "change" || (kind === "spawn" && handle.away)) {
        notices.emit(handle.away ? "away" : "back", id);
      }
    } else if (handle.corrections && fields.includes("corrections")) {
      const { x, y, status } = handle as unknown as PlayerState;
      outbox.corrected(handle.corrections as number);
      this.unheardCorrection = { x, y, status };
      this.announceCorrection();
    }
  }

  #entityOf(handle: object): ReplicaEntity {
    const entity = this.replica.entityOf(handle);
    if (entity) return entity;
    throw new GameError("UNKNOWN_ENTITY", "That is not an entity which this client received.");
  }
}

function clockOf({ welcome: { tickRate, sendRate, tick }, clock }: Settings): ServerClock {
  return new ServerClock(tickRate, sendRate, tick, clock.now());
}
