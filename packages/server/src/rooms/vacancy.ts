import type { Clock } from "@rask/connection";

interface VacantRoom {
  readonly settings: { readonly keepAliveMs: number };
  readonly roster: { readonly hasPlayers: boolean };
  readonly door: { readonly expectsPlayer: boolean };
  close(): void;
}

/** Closes a room that has had no player for long enough. Those who are refused add no time. */
export class Vacancy {
  /** Infinity while a player is there or on its way. */
  closesAt: number = Infinity;
  readonly #room: VacantRoom;
  readonly #clock: Clock;
  /** How long it waits for its first player, whatever `keepAliveMs` is. */
  #firstWaitMs: number;
  #emptySince: number | undefined;
  #isHurried: boolean = false;
  #cancel: (() => void) | undefined;

  constructor(room: VacantRoom, clock: Clock, firstWaitMs: number) {
    this.#room = room;
    this.#clock = clock;
    this.#firstWaitMs = firstWaitMs;
  }

  update(): void {
    const { settings, roster, door } = this.#room;
    const nowMs = this.#clock.now();
    this.stop();
    if (roster.hasPlayers) {
      this.#emptySince = undefined;
      this.#firstWaitMs = 0;
      return;
    }
    this.#emptySince ??= nowMs;
    if (door.expectsPlayer) return;
    const waitMs = this.#isHurried ? 0 : Math.max(settings.keepAliveMs, this.#firstWaitMs);
    this.closesAt = this.#emptySince + waitMs;
    if (this.closesAt <= nowMs) return this.#room.close();
    if (this.closesAt === Infinity) return;
    this.#cancel = this.#clock.schedule(this.closesAt - nowMs, () => this.#room.close());
  }

  /** From now on the room closes as soon as it is empty. */
  hurry(): void {
    this.#isHurried = true;
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.closesAt = Infinity;
  }
}
