import { clamp } from "../definition/field-codec.ts";
import { exposed, type Fields, mix, sameValue } from "../definition/values.ts";
import type { Input } from "../format/uplink.ts";
import type { ReplicaEntity } from "../receive/replica.ts";
import type { Body } from "./body.ts";
import { PredictedRoom, type RoomSource, UNPREDICTABLE } from "./predicted-room.ts";

/** A field in which the server's result differed, as of the last input that it had applied. */
export interface Mismatch {
  readonly entity: ReplicaEntity;
  readonly field: string;
  readonly predicted: unknown;
  readonly actual: unknown;
}

export interface PredictionHost extends RoomSource {
  /** The time from one input to the next. */
  readonly tickMs: number;
  /** Oldest first. */
  inputs(): readonly Input[];
  /** The tick of the picture, for all that is not predicted. */
  shownTick(nowMs: number): number;
  report(error: unknown): void;
  mismatched(mismatch: Mismatch): void;
  /** The server has applied the input, and spawned nothing for it. */
  refused(body: Body): void;
}

export type Step = (entity: Fields, input: Fields, room: object) => void;
type Picture = readonly unknown[] | undefined;

/** So many inputs pass before the server notices a loss. */
const REPAIR_INPUTS = 4;

/**
 * One of the player's own entities and all that its step writes to, run ahead of the server by the
 * inputs that are still under way.
 */
export class Prediction {
  corrections: number = 0;
  readonly room: PredictedRoom;
  readonly own: Body;
  readonly #host: PredictionHost;
  readonly #step: Step;
  #steppedAt: number = -Infinity;
  /** The last input that the server has applied, and the last that came after news which is missing. */
  #applied: number = 0;
  #gapAt: number = 0;
  /** The input whose step has thrown. Nothing is predicted until the server is past it. */
  #failedAt: number | undefined;
  /** While the bodies change: where each of them was to be drawn before. */
  #change: { readonly nowMs: number; readonly targets: Map<Body, Picture> } | undefined;

  constructor(entity: ReplicaEntity, step: Step, host: PredictionHost) {
    this.#host = host;
    this.#step = step;
    this.room = new PredictedRoom(host, (body) =>
      this.#change?.targets.set(body, this.#targetOf(body, this.#change.nowMs)),
    );
    this.own = this.room.bodyOf(entity);
    this.room.touch(this.own);
    this.#replay();
  }

  apply(input: Input, nowMs: number): void {
    // An input that comes early must not make the picture skip the rest of the last step.
    this.#keepPictures(nowMs, () => {
      this.#steppedAt = nowMs;
      this.room.forgetMaps();
      this.#run(input);
    });
  }

  /** Whether it takes a new entity of the player's for the oldest such spawn that the server can have made. */
  adopts(entity: ReplicaEntity): boolean {
    for (const body of this.room.touched) {
      const { spawn } = body;
      if (body.entity || spawn!.input > entity.input || spawn!.owner !== entity.owner) continue;
      if (spawn!.shape.name !== entity.shape.name) continue;
      this.room.adopt(body, entity);
      return true;
    }
    return false;
  }

  /** Starts again from the server's values. The player has all its own entities as of `ownCurrentAt`. */
  reconcile(ownCurrentAt: number, nowMs: number): void {
    const applied = this.own.entity!.input;
    if (applied > this.#applied + 1) this.#gapAt = applied;
    this.#applied = applied;
    if (this.#failedAt !== undefined && applied >= this.#failedAt) this.#failedAt = undefined;
    this.#keepPictures(nowMs, () => {
      let isCorrected = false;
      for (const body of this.room.touched) {
        if (body.entity) isCorrected = this.#rebase(body, applied) || isCorrected;
        else this.#rebaseSpawn(body, applied, ownCurrentAt);
      }
      if (isCorrected) this.corrections++;
      this.#replay();
    });
  }

  /** Leaves all as the server has it. */
  reset(nowMs: number): void {
    this.#failedAt = undefined;
    this.#keepPictures(nowMs, () => this.#fallBack());
  }

  /** The values to draw, with what is left of any correction. Undefined if the step has despawned it. */
  drawn(body: Body, nowMs: number): Picture {
    const target = this.#targetOf(body, nowMs);
    return target && body.easing.apply(body.shape, target, nowMs);
  }

  #targetOf(body: Body, nowMs: number): Picture {
    const { entity, shape, values, before = values } = body;
    const { replica, tickMs } = this.#host;
    const isOnTimeline =
      !body.isTouched || (!body.isAhead && (body !== this.own || !!this.#failedAt));
    if (entity && isOnTimeline && body.current) {
      return replica.valuesAt(entity, Math.max(body.seenUntil, this.#host.shownTick(nowMs)));
    }
    if (!values) return undefined;
    const blended = shape.blend(before!, values, clamp((nowMs - this.#steppedAt) / tickMs, 0, 1));
    return shape.fields.map(({ codec }, at) =>
      mix(codec, values[at], blended[at], (_, last, blend = last) => blend),
    );
  }

  /** Returns whether it was mispredicted. */
  #rebase(body: Body, applied: number): boolean {
    const { shape, history, isAhead } = body;
    const entity = body.entity!;
    const predicted = body.valuesAfter(applied);
    if (!entity.alive) {
      this.room.release(body);
      return false;
    }
    // Without news, it has either stood still or its update is late. For a while, the latter is likelier.
    const unconfirmed = history.find(([input]) => input > entity.input && input <= applied);
    if (unconfirmed && applied - unconfirmed[0] < this.#patienceFor(unconfirmed[0], applied)) {
      body.restart(unconfirmed[0], predicted);
      body.isAhead = true;
      return false;
    }
    if (isAhead) body.seenUntil = entity.tick;
    body.restart(entity.input, entity.values);
    const wrong = [...body.written].filter(
      (at) => predicted && !sameValue(predicted[at], entity.values[at]),
    );
    for (const at of wrong) {
      const [field, actual] = [shape.fields[at]!.name, exposed(entity.values[at])];
      this.#host.mismatched({ entity, field, predicted: exposed(predicted![at]), actual });
    }
    return wrong.length > 0 || !predicted;
  }

  /** In inputs. Those under way span a round trip, which a repair takes, and a repair can be lost too. */
  #patienceFor(input: number, applied: number): number {
    const underWay = this.#host.inputs().filter(({ number }) => number > applied).length;
    return (this.#gapAt >= input ? 4 : 1) * underWay + REPAIR_INPUTS;
  }

  #rebaseSpawn(body: Body, applied: number, ownCurrentAt: number): void {
    const { input, owner } = body.spawn!;
    if (input > applied) return body.restart(input, undefined);
    const predicted = body.valuesAfter(applied);
    if (input > ownCurrentAt && owner === this.own.owner) {
      body.restart(input, predicted);
      body.isAhead = true;
      return;
    }
    this.room.release(body);
    if (predicted && owner === this.own.owner) this.#host.refused(body);
  }

  #replay(): void {
    const applied = this.own.entity!.input;
    this.room.forgetMaps();
    for (const input of this.#host.inputs()) if (input.number > applied) this.#run(input);
  }

  #run({ number, values }: Input): void {
    if (this.#failedAt !== undefined) return;
    const { room, own } = this;
    const input = this.#host.schema.input!.toFields(values);
    try {
      room.run(number, () => this.#step(own.handle, input, room.face));
    } catch (error) {
      this.#failedAt = number;
      this.#fallBack();
      if (error !== UNPREDICTABLE) this.#host.report(error);
    }
  }

  #fallBack(): void {
    for (const body of this.room.touched) {
      body.restart(body.entity?.input ?? body.spawn!.input, body.entity?.values);
      body.written.clear();
      body.seenUntil = body.entity?.tick ?? 0;
    }
  }

  #keepPictures(nowMs: number, change: () => void): void {
    const { room } = this;
    const targets = new Map(
      Array.from(room.touched, (body) => [body, this.#targetOf(body, nowMs)]),
    );
    this.#change = { nowMs, targets };
    change();
    this.#change = undefined;
    for (const body of room.touched) {
      const [before, target] = [targets.get(body), this.#targetOf(body, nowMs)];
      if (before && target && !sameValue(before, target))
        body.easing.retarget(body.shape, before, target, nowMs);
      if (!body.isAhead && body !== this.own) this.#releaseIfIdle(body, nowMs);
    }
  }

  /** No input under way writes to it. */
  #releaseIfIdle(body: Body, nowMs: number): void {
    const isCaughtUp = this.#host.shownTick(nowMs) >= body.seenUntil && body.easing.isOver(nowMs);
    if (!body.entity || isCaughtUp) this.room.release(body);
    // A replay has not spawned it again.
    if (!body.entity && body.owner === this.own.owner) this.#host.refused(body);
  }
}
