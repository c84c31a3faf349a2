import type { RaskError } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";
import type { Kind } from "../kinds.ts";
import type { LoadRequest } from "../options.ts";
import type { Reporter } from "../reporter.ts";
import { whenDone } from "../when-done.ts";
import type { AwaitedHooks } from "./awaited-hooks.ts";
import type { RoomSaver } from "./room-saver.ts";
import type { Room } from "./room.ts";
import type { Seat } from "./seat.ts";

interface NewRoom {
  readonly ofKind: Kind;
  readonly face: Room;
  readonly tick: number;
  readonly ending: RaskError | undefined;
  readonly restored: boolean;
  readonly saver: RoomSaver | undefined;
  readonly seats: ReadonlyMap<number, Seat>;
  readonly report: (error: unknown) => void;
  readonly roster: { readonly hasBegun: boolean };
  readonly door: { open(): void };
  end(error: RaskError): void;
}

/** A first listener that comes later is taken for a move of the game, such as setting a password. */
const SETUP_SECONDS = 2;

/** Takes a room through `loadRoom` and `onRoom`, and then opens its door. */
export class RoomSetup {
  isDone: boolean = false;
  readonly #room: NewRoom;
  readonly #hooks: AwaitedHooks;
  readonly #reporter: Reporter;
  readonly #listened: Set<string> = new Set();
  readonly #waiters: [resolve: () => void, reject: (error: RaskError) => void][] = [];
  #onRoomRuns: boolean = false;
  #giveUp: (() => void) | undefined;
  #startedIn: number = 0;

  constructor(room: NewRoom, hooks: AwaitedHooks, reporter: Reporter) {
    this.#room = room;
    this.#hooks = hooks;
    this.#reporter = reporter;
  }

  /** Rejects with the reason if the room ends first. */
  async whenDone(): Promise<void> {
    if (this.#room.ending) throw this.#room.ending;
    if (!this.isDone) await new Promise<void>((...ends) => this.#waiters.push(ends));
  }

  /** `saved`: an earlier room of this name is done saving. `loaded` is called just before `onRoom`. */
  run(request: LoadRequest, saved: Promise<void> | undefined, loaded: () => void): void {
    const room = this.#room;
    const { loadRoom } = room.ofKind;
    const start = (value: unknown): void => {
      if (room.ending) return;
      loaded();
      this.#start(value);
    };
    const goOn = (value: unknown): void => {
      if (!room.restored) return start(value);
      room.saver!.markRunning().then(
        () => start(value),
        (error: RaskError) => room.end(error),
      );
    };
    if (!loadRoom) return goOn(undefined);
    const hook = async (): Promise<unknown> => {
      await saved;
      return !room.ending && loadRoom(request);
    };
    this.#giveUp = this.#hooks.run({
      name: "loadRoom",
      hook,
      report: room.report,
      done: (error, value) => (error ? room.end(error) : goOn(value)),
    });
  }

  stop(error: RaskError): void {
    this.#giveUp?.();
    for (const [, reject] of this.#waiters.splice(0)) reject(error);
  }

  /** Warns of one that `onRoom` adds after an `await` or a timer, which a join has overtaken. */
  noteListener(what: string): void {
    const { ofKind, roster, tick } = this.#room;
    const isFirst =
      !this.#listened.has(what) && tick - this.#startedIn < SETUP_SECONDS * ofKind.tickRate;
    const isLate = roster.hasBegun && (this.#onRoomRuns || isFirst);
    this.#listened.add(what);
    if (!isLate || !ofKind.onRoom) return;
    const advice = "onRoom is not awaited: add it before the first await, or wait in loadRoom.";
    this.#reporter.warnOnce(`${what} came too late for a room's first player. ${advice}`);
  }

  #start(loaded: unknown): void {
    const { ofKind, face, door, report, saver, seats, tick } = this.#room;
    const run = (): unknown => ofKind.onRoom?.(face, loaded);
    this.#startedIn = tick;
    this.#onRoomRuns = true;
    guarded(report, () => whenDone(run, () => (this.#onRoomRuns = false)));
    this.isDone = true;
    saver?.soon();
    for (const seat of seats.values())
      if (seat.unheard.length > 0) seat.speak(seat.unheard.splice(0));
    door.open();
    for (const [resolve] of this.#waiters.splice(0)) resolve();
  }
}
