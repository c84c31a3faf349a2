import { RaskError } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";
import type { PlayerState } from "@rask/replication";
import {
  type EntityRecord,
  type Fields,
  PLAYER_TYPE,
  SEAT_TYPE,
  type Shape,
  type World,
} from "@rask/replication/internal-server";
import type { Player, StateCheck } from "./room.ts";

export interface StateRoom {
  readonly world: World;
  readonly stateCheck: StateCheck | undefined;
  readonly report: (error: unknown) => void;
}

export interface SavedOwnState {
  readonly state?: PlayerState | undefined;
  /** The private fields of the seat. */
  readonly correction: Fields;
  readonly awaited?: number | undefined;
}

/** More than are made between two saves, and less than half of their range. */
const LOST_CORRECTIONS = 0x4000;
/** A player whose state game code sets again within this time is being carried along. */
const CARRIED_MS = 250;

/** A player's two built-in entities: its seat, and its `x`, `y` and `status`. */
export class OwnState {
  record: EntityRecord | undefined;
  readonly #room: StateRoom;
  readonly #player: Player;
  readonly #seat: EntityRecord;
  readonly #shape: Shape;
  /** The correction that game code set, until a claim shows that the player has heard of it. */
  #awaited: number | undefined;
  /** The count of teleports in the player's last accepted state. The record's has game code's too. */
  #claimedJumps: unknown = 0;
  #overruledAt: number = -Infinity;

  constructor(room: StateRoom, player: Player) {
    this.#room = room;
    this.#player = player;
    this.#seat = room.world.create(SEAT_TYPE, player.id, {}, player.id);
    this.#shape = room.world.schema.types[PLAYER_TYPE]!;
  }

  get state(): PlayerState | undefined {
    return this.record?.handle as PlayerState | undefined;
  }

  setAway(away: boolean): void {
    this.#seat.handle.away = away;
  }

  /** A plain client's state. */
  receiveFields(state: PlayerState): void {
    this.#receive(this.#valuesOf(state));
  }

  /** A native client's state, which it set when it knew of so many corrections. */
  receiveClaim(values: readonly unknown[], corrections: number): void {
    // A claim that was already on its way must not undo a respawn. The count wraps at 16 bits.
    if (this.#awaited !== undefined && (corrections - this.#awaited) << 16 < 0) return;
    this.#awaited = undefined;
    this.#receive(values);
  }

  /** A page that has reloaded, or whose room has gone back, is told where its player stands. */
  restart(isRollback: boolean): void {
    const seat = this.#seat.handle;
    this.#awaited = undefined;
    if (!this.record) return;
    // It may know of corrections that the save does not, and must not take this for one of those.
    if (isRollback) seat.corrections = ((seat.corrections as number) + LOST_CORRECTIONS) % 0xffff;
    this.#tell();
    if (isRollback) this.#awaited = seat.corrections as number;
  }

  saved(): SavedOwnState {
    const { corrections, x, y, status } = this.#seat.handle;
    const correction = { corrections, x, y, status };
    return { state: this.state && { ...this.state }, correction, awaited: this.#awaited };
  }

  restore({ state, correction, awaited }: SavedOwnState): void {
    if (state) this.#store(this.#valuesOf(state));
    Object.assign(this.#seat.handle, correction);
    this.#awaited = awaited;
  }

  /** A state from the player, which the room's check may refuse or correct. */
  #receive(values: readonly unknown[]): void {
    const { stateCheck, report } = this.#room;
    if (!this.#seat.alive) return;
    if (!stateCheck) return this.#store(values);

    const { corrections } = this.#seat.handle;
    // A check that throws, or returns what is no state, refuses.
    const allowed = guarded(report, () => {
      const claim = this.#shape.toFields(values) as unknown as PlayerState;
      const verdict = stateCheck(claim, this.#player) ?? true;
      if (verdict instanceof Promise) {
        verdict.catch(report);
        throw new RaskError("BAD_CALL", "checkState must answer at once, not with a promise.");
      }
      return verdict && this.#valuesOf(verdict === true ? claim : verdict, values);
    });
    // What the check has set with `setState` stands, whatever it returned.
    if (!this.#seat.alive || this.#seat.handle.corrections !== corrections) return;
    if (allowed) this.#store(allowed);
    if (!allowed || allowed.some((value, at) => value !== values[at])) this.#tell();
  }

  overrule(state: PlayerState, teleport: boolean | undefined, nowMs: number): void {
    const { x, y } = this.state ?? {};
    this.#store(this.#valuesOf(state));
    if (x !== this.state!.x || y !== this.state!.y) {
      if (teleport ?? nowMs - this.#overruledAt > CARRIED_MS) this.record!.teleport();
      this.#overruledAt = nowMs;
    }
    this.#tell();
    this.#awaited = this.#seat.handle.corrections as number;
  }

  #valuesOf({ x, y, status }: PlayerState, claim?: readonly unknown[]): unknown[] {
    const $jumps = claim?.[this.#shape.jumps] ?? this.#claimedJumps;
    return this.#shape.store({ x, y, status, $jumps }, true);
  }

  #store(values: readonly unknown[]): void {
    const { id } = this.#player;
    const { jumps } = this.#shape;
    const record = (this.record ??= this.#room.world.create(PLAYER_TYPE, id, {}, id));
    for (let at = 0; at < values.length; at++) if (at !== jumps) record.setStored(at, values[at]);
    if (values[jumps] !== this.#claimedJumps) record.teleport();
    this.#claimedJumps = values[jumps];
  }

  #tell(): void {
    const seat = this.#seat.handle;
    // 0 means that there has been no correction.
    Object.assign(seat, this.state, { corrections: ((seat.corrections as number) % 0xffff) + 1 });
  }
}
