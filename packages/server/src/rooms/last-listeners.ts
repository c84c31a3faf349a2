import { AsyncLocalStorage } from "node:async_hooks";
import { type Clock, RaskError } from "@rask/connection";
import type { Reporter } from "../reporter.ts";
import { whenDone } from "../when-done.ts";
import type { Player, Room } from "./room.ts";

interface Call {
  readonly room: Room;
  /** Undefined for a `close` listener. */
  readonly playerId: number | undefined;
  /** It has called `server.close()`, and may be waiting for that. */
  closesServer: boolean;
}

/** The `leave` and `close` listeners that are still running. Games save in them, so a shutdown waits. */
export class LastListeners {
  readonly #clock: Clock;
  readonly #reporter: Reporter;
  readonly #shutdownMs: number;
  readonly #running: Set<Call> = new Set();
  readonly #current: AsyncLocalStorage<Call> = new AsyncLocalStorage();
  /** What ends each wait, and whether it is a listener that waits. */
  readonly #waits: Map<() => void, boolean> = new Map();
  readonly #roomWaits: Map<Room, () => void> = new Map();
  #cancelLimit: (() => void) | undefined;

  constructor(clock: Clock, reporter: Reporter, shutdownMs: number) {
    this.#clock = clock;
    this.#reporter = reporter;
    this.#shutdownMs = shutdownMs;
  }

  /** Throws or rejects as the listener does. */
  run(room: Room, player: Player | undefined, listener: () => unknown): unknown {
    const call = { room, playerId: player?.id, closesServer: false };
    const end = (): void => {
      this.#running.delete(call);
      this.#endRoomWait(room);
      this.#endWaits();
    };
    this.#running.add(call);
    return whenDone(() => this.#current.run(call, listener), end);
  }

  /**
   * Resolves once the rooms have closed and their listeners have ended. A listener that asks is not
   * made to wait for itself, or for another that has asked.
   */
  async ended(roomsClosed: Promise<void>): Promise<void> {
    const caller = this.#current.getStore();
    if (caller) {
      caller.closesServer = true;
      this.#endRoomWait(caller.room);
    }
    await roomsClosed;
    this.#cancelLimit ??= this.#clock.schedule(this.#shutdownMs, () => this.#giveUp());
    await new Promise<void>((resolve) => {
      this.#waits.set(resolve, !!caller && this.#running.has(caller));
      this.#endWaits();
    });
  }

  /** Resolves when the listeners of a room that has just closed have ended, or after `shutdownMs`. */
  async endedIn(room: Room): Promise<void> {
    // A room that a listener closes tells `close` after that listener, in the same turn.
    await undefined;
    await new Promise<void>((resolve) => {
      const end = (): void => {
        this.#roomWaits.delete(room);
        cancel();
        resolve();
      };
      const cancel = this.#clock.schedule(this.#shutdownMs, end);
      this.#roomWaits.set(room, end);
      this.#endRoomWait(room);
    });
  }

  runIn(room: Room): boolean {
    return [...this.#running].some((call) => call.room === room && !call.closesServer);
  }

  #endRoomWait(room: Room): void {
    const end = this.#roomWaits.get(room);
    if (end && !this.runIn(room)) end();
  }

  #endWaits(): void {
    const running = this.#running;
    for (const [resolve, isListener] of this.#waits) {
      if (isListener ? [...running].some((call) => !call.closesServer) : running.size > 0) continue;
      this.#waits.delete(resolve);
      resolve();
    }
    if (running.size > 0) return;
    // While it is enabled, every promise of the process costs more.
    this.#current.disable();
    this.#cancelLimit?.();
    this.#cancelLimit = undefined;
  }

  #giveUp(): void {
    for (const { room, playerId } of this.#running) {
      const which =
        playerId === undefined ? "A close listener" : `A leave listener for player ${playerId}`;
      const message = `${which} did not end within shutdownMs (${this.#shutdownMs}).`;
      this.#reporter.error(new RaskError("SHUTDOWN_TIMEOUT", message), "Gave up waiting.", room);
    }
    this.#running.clear();
    this.#endWaits();
  }
}
