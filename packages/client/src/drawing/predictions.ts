import { RaskError } from "@rask/connection";
import { GameError } from "@rask/replication";
import {
  type Body,
  type Change,
  type Downlink,
  type Fields,
  type Mismatch,
  type Outbox,
  PLAYER_TYPE,
  Prediction,
  type PredictionHost,
  type Replica,
  type ReplicaEntity,
  type Shape,
  type Step,
} from "@rask/replication/internal-client";
import type { Settings } from "../net/settings.ts";
import type { PictureTime } from "./picture-time.ts";

export interface PredictionsParts {
  readonly settings: Settings;
  readonly replica: Replica;
  readonly time: PictureTime;
  readonly outbox: Outbox;
  readonly report: (error: unknown) => void;
}

export type GameStep = (entity: Fields, input: Fields, seconds: number, room?: object) => unknown;

/** A client's predictions. It runs no game code but their steps, and keeps what is to be told. */
export class Predictions {
  readonly mismatches: Mismatch[] = [];
  readonly refusals: Body[] = [];
  readonly errors: unknown[] = [];
  readonly #parts: PredictionsParts;
  readonly #host: PredictionHost;
  readonly #byEntity: Map<ReplicaEntity, Prediction> = new Map();
  /** The last input that all of this player's entities are known to include. */
  #ownCurrentAt: number = 0;
  #isStepping: boolean = false;

  constructor(parts: PredictionsParts) {
    const { settings, replica, time, outbox } = parts;
    let spawns = 0;
    this.#parts = parts;
    this.#host = {
      replica,
      get schema() {
        return settings.schema;
      },
      ownSchema: settings.ownSchema,
      get tickMs() {
        return (1000 * time.inputBrake) / settings.welcome.tickRate;
      },
      nextSpawn: () => spawns++,
      inputs: () => outbox.inputs,
      shownTick: (nowMs) => time.shownTick(nowMs),
      report: (error) => this.errors.push(error),
      mismatched: (mismatch) => this.mismatches.push(mismatch),
      refused: (body) => this.refusals.push(body),
    };
  }

  /** Undefined if the server's rules have other fields than the step knows. */
  start(entity: ReplicaEntity, step: GameStep, getsRoom: boolean): Prediction | undefined {
    const { ownSchema, welcome } = this.#parts.settings;
    const { shape, id, owner } = entity;
    if (owner !== welcome.player) {
      const message = `Only its owner can predict ${shape.name} ${id}, and that is not this player.`;
      throw new GameError("NOT_OWNER", message);
    }
    ownSchema.inputShape();
    if (!this.#canPredict(shape)) return undefined;
    entity.input = Math.max(entity.input, this.#ownCurrentAt);
    const run: Step = (state, input, room) => {
      const seconds = 1 / welcome.tickRate;
      this.#isStepping = true;
      try {
        const result = getsRoom ? step(state, input, seconds, room) : step(state, input, seconds);
        if (result instanceof Promise) result.catch(this.#parts.report);
      } finally {
        this.#isStepping = false;
      }
    };
    const prediction = new Prediction(entity, run, this.#host);
    this.#byEntity.set(entity, prediction);
    return prediction;
  }

  stop(prediction: Prediction): void {
    const entity = prediction.own.entity!;
    if (this.#byEntity.get(entity) === prediction) this.#byEntity.delete(entity);
  }

  checkOutsideStep(): void {
    if (this.#isStepping) throw new RaskError("BAD_CALL", "A step function cannot send an input.");
  }

  apply(input: Outbox["inputs"][number], nowMs: number): void {
    for (const prediction of this.#byEntity.values()) prediction.apply(input, nowMs);
  }

  /** Undefined if no prediction draws it. */
  drawn(entity: ReplicaEntity, nowMs: number): readonly unknown[] | undefined {
    for (const prediction of this.#byEntity.values()) {
      const body = prediction.room.touchedBodyOf(entity);
      if (body) return prediction.drawn(body, nowMs);
    }
    return undefined;
  }

  /** A spawn that is not the player's own could not be told from the server's, so it is not shown. */
  *shown(): Iterable<readonly [Prediction, Body]> {
    for (const prediction of this.#byEntity.values()) {
      for (const body of prediction.room.touched) {
        const isKnown = body.entity || body.owner === prediction.own.owner;
        if (isKnown && body.shape.index > PLAYER_TYPE) yield [prediction, body];
      }
    }
  }

  reconcile({ input }: Downlink, changes: readonly Change[], nowMs: number): void {
    if (!input) return;
    if (input.ownAreCurrent) this.#ownCurrentAt = input.applied;
    if (this.#byEntity.size === 0) return;
    const { welcome, warn } = this.#parts.settings;
    const isNewAndOwn = ([kind, { owner }]: Change): boolean =>
      kind === "spawn" && owner === welcome.player;
    for (const [, entity] of changes.filter(isNewAndOwn).sort(([, a], [, b]) => a.id - b.id)) {
      [...this.#byEntity.values()].some((prediction) => prediction.adopts(entity));
    }
    for (const [entity, prediction] of this.#byEntity) {
      entity.input = Math.max(entity.input, this.#ownCurrentAt);
      if (!entity.alive || entity.owner !== welcome.player) this.#byEntity.delete(entity);
      else if (entity.input === input.applied || entity.isFromPieces) {
        prediction.reconcile(this.#ownCurrentAt, nowMs);
      }
      if (entity.isFromPieces) {
        const advice = "Keep what moves in a small entity of its own.";
        warn(
          `A predicted ${entity.shape.name} took several packets, so it is corrected late. ${advice}`,
        );
      }
    }
  }

  /** The room has been restored. */
  renew(isRollback: boolean): void {
    const { schema, clock } = this.#parts.settings;
    this.#ownCurrentAt = 0;
    for (const [entity, prediction] of this.#byEntity) {
      const shape = schema.types.findLast(({ name }) => name === entity.shape.name);
      if (!this.#canPredict(shape)) this.#byEntity.delete(entity);
      else if (isRollback || schema !== this.#parts.settings.ownSchema)
        prediction.reset(clock.now());
    }
  }

  #canPredict(shape: Shape | undefined): boolean {
    return shape?.fit === "same" && this.#parts.settings.schema.input?.fit === "same";
  }
}
