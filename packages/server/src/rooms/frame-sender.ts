import type { RaskError } from "@rask/connection";
import type { Audience, World } from "@rask/replication/internal-server";
import type { Seat } from "./seat.ts";

/** Commits a room's world, and sends the frame. Nobody leaves in between. */
export class FrameSender {
  readonly #world: World;
  readonly #audience: Audience;
  /** While a last frame is committed: the players whom it is for. */
  #leaving: ReadonlySet<number> | undefined;
  /** While a frame is being sent: what must wait for its end. */
  #postponed: (() => void)[] | undefined;

  constructor(world: World, audience: Audience) {
    this.#world = world;
    this.#audience = audience;
  }

  /** Whether the frame that is being committed will be sent to this player. */
  isFor(player: number): boolean {
    return this.#leaving?.has(player) ?? true;
  }

  /** An interest may kick or close, and a `leave` listener would then change the frame. */
  whenSent(action: () => void): void {
    if (this.#postponed) this.#postponed.push(action);
    else action();
  }

  send(seats: Iterable<Seat>, tick: number, nowMs: number, withData: boolean): void {
    this.#sending(() => {
      if (withData) this.#audience.publish(this.#world.commit(tick));
      for (const seat of seats) {
        try {
          seat.flush(nowMs, withData);
        } catch (error) {
          this.whenSent(() => seat.sendFailed(error));
        }
      }
    });
  }

  /** Gives all these seats the same last frame, and closes their connections behind it. */
  sendLast(seats: readonly Seat[], tick: number, error: RaskError): void {
    if (!seats.some(({ session }) => session?.drain)) return;
    this.#sending(() => {
      this.#leaving = new Set(seats.map(({ id }) => id));
      this.#audience.publish(this.#world.commit(tick));
      for (const seat of seats) seat.closeWhenSent(error);
    });
  }

  #sending(send: () => void): void {
    const postponed: (() => void)[] = (this.#postponed = []);
    try {
      send();
    } finally {
      this.#leaving = this.#postponed = undefined;
      for (const action of postponed) action();
    }
  }
}
