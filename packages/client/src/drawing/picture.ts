import { type Emitter, guarded } from "@rask/connection/internal-client";
import { GameError } from "@rask/replication";
import {
  type Change,
  type Downlink,
  type Fields,
  PLAYER_TYPE,
  type ReplicaEntity,
} from "@rask/replication/internal-client";
import type { ClientNotices, Misprediction } from "../client.ts";
import { DrawnRoom } from "./drawn-room.ts";
import { PictureTime } from "./picture-time.ts";
import { type GameStep, Predictions, type PredictionsParts } from "./predictions.ts";

type Listener = (event: Fields) => unknown;

export interface PictureParts extends Omit<PredictionsParts, "time"> {
  readonly notices: Emitter<ClientNotices>;
}

/** The room as the player sees it: a little in the past, and ahead in what its inputs touch. */
export class Picture {
  readonly time: PictureTime;
  readonly #parts: PictureParts;
  readonly #predictions: Predictions;
  #drawn: DrawnRoom | undefined;

  constructor(parts: PictureParts) {
    this.#parts = parts;
    this.time = new PictureTime(parts.settings);
    this.#predictions = new Predictions({ ...parts, time: this.time });
  }

  get drawn(): DrawnRoom {
    const predicted = (): ReturnType<Predictions["shown"]> => this.#predictions.shown();
    return (this.#drawn ??= new DrawnRoom({ ...this.#parts, time: this.time, predicted }));
  }

  /** Follows a packet's changes, and runs no listener. `announce` does. */
  take(state: Downlink | undefined, changes: readonly Change[], nowMs: number): void {
    if (state) this.#predictions.reconcile(state, changes, nowMs);
    this.#drawn?.followPredictions();
    this.#drawn?.take(changes, this.time.newest);
  }

  announce(): void {
    const { notices, report } = this.#parts;
    const { errors, mismatches, refusals } = this.#predictions;
    this.#drawn?.cues.run();
    errors.splice(0).forEach(report);
    for (const { entity, ...rest } of mismatches.splice(0)) {
      const misprediction = { type: entity.shape.name, entity: entity.handle, ...rest };
      notices.emit("misprediction", misprediction as unknown as Misprediction);
    }
    for (const body of refusals.splice(0)) {
      notices.emit("spawnRefused", body.shape.name, this.drawn.handleOf(body) as never);
    }
  }

  /** Has `listener` wait for the picture to come to each event's tick. Returns a function that stops. */
  listenLate(listener: Listener, listen: (listener: Listener) => () => void): () => void {
    const { cues } = this.drawn;
    let isStopped = false;
    const remove = listen((event) => {
      const tell = (): unknown => isStopped || guarded(this.#parts.report, listener, event);
      cues.add(this.time.tickOfNews(this.#parts.settings.clock.now()), tell);
      cues.runSoon();
    });
    return () => {
      isStopped = true;
      remove();
    };
  }

  /** The room has been restored, and the settings are its new ones. */
  renew(isRollback: boolean): void {
    this.#drawn?.cues.hurry();
    this.time.restart();
    this.#predictions.renew(isRollback);
  }

  /** Tells all that still waits for its moment. */
  end(): void {
    this.#drawn?.cues.hurry();
    this.announce();
  }

  interpolated(handle: object): Fields {
    const entity = this.#entityOf(handle);
    const { shape, id, owner } = entity;
    const nowMs = this.#parts.settings.clock.now();
    const tick = this.time.tickToDraw(nowMs);
    const values =
      this.#predictions.drawn(entity, nowMs) ?? this.#parts.replica.valuesAt(entity, tick);
    const fields = shape.toFields(values);
    return shape.index > PLAYER_TYPE ? { ...fields, id, owner } : fields;
  }

  addInput(fields: unknown): void {
    const { ownSchema, schema, clock } = this.#parts.settings;
    this.#predictions.checkOutsideStep();
    // A server that has no input passes over it, as over any field that it does not know.
    if (!schema.input) return void ownSchema.inputShape();
    const nowMs = clock.now();
    this.#predictions.apply(
      this.#parts.outbox.addInput(fields, this.time.tickOfInput(nowMs)),
      nowMs,
    );
    this.#predicted();
  }

  predict(handle: object, step: GameStep, getsRoom: boolean): object {
    const entity = this.#entityOf(handle);
    // What a step spawns is nowhere else.
    if (getsRoom) void this.drawn;
    const prediction = this.#predictions.start(entity, step, getsRoom);
    if (!prediction) return { state: entity.handle, corrections: 0, stop: () => {} };
    this.#predicted();
    return {
      state: prediction.own.handle,
      get corrections() {
        return prediction.corrections;
      },
      stop: () => {
        this.#predictions.stop(prediction);
        this.#predicted();
      },
    };
  }

  #predicted(): void {
    this.#drawn?.followPredictions();
    this.announce();
  }

  #entityOf(handle: object): ReplicaEntity {
    const entity = this.#parts.replica.entityOf(handle);
    if (entity) return entity;
    throw new GameError("UNKNOWN_ENTITY", "That is not an entity which this client received.");
  }
}
