import { randomBytes } from "node:crypto";
import type { Clock, RaskError } from "@rask/connection";
import { asRaskError } from "@rask/connection/internal-server";
import type { Reporter } from "../reporter.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import type { RoomPlan } from "../rooms/room-plan.ts";
import type { Life, RoomSaver } from "../rooms/room-saver.ts";
import type { Counters } from "../stats.ts";
import type { RoomStore } from "../stores/room-store.ts";
import { sleep } from "../timeout.ts";
import { type EncodedSave, encodeSave, type Snapshot } from "./save-format.ts";
import type { SavedRoom } from "./save.ts";
import { snapshotOf } from "./snapshot.ts";
import { type StoreCalls, unavailable } from "./store-calls.ts";

export interface SaverParts {
  readonly calls: StoreCalls;
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly counters: Counters;
  /** Whether a shutdown has no time left for another attempt. */
  isOutOfTime(): boolean;
  /** Another server has taken the room's lease. */
  lost(room: LiveRoom): void;
}

/** The least time between two saves for seats and tickets, so that a crowd at the door shares them. */
const SOON_MS = 250;
const RETRY_MS = 500;
/** How long a room that has ended goes on trying to write or remove its save. */
const LAST_ATTEMPTS_MS = 60_000;

/** Writes one room to the store: one save at a time, and only if it has changed. */
export class StoreSaver implements RoomSaver {
  readonly life: Life;
  readonly #room: LiveRoom;
  readonly #options: unknown;
  readonly #parts: SaverParts;
  /** The save under way, and the one that all who ask meanwhile share. */
  #current: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  /** What the store is known to have. */
  #written: { readonly digest: string; readonly atMs: number } | undefined;
  #triedAt: number = -Infinity;
  #dueAt: number = Infinity;
  #cancelTimer: (() => void) | undefined;
  #lastFailure: string | undefined;
  #last: Snapshot | undefined;
  #isLost: boolean = false;
  #isFinishing: boolean = false;
  /** How the room's last dealings with the store went. */
  readonly #finished: Promise<RaskError | undefined>;
  #finish!: (failure: RaskError | undefined) => void;

  constructor(room: LiveRoom, { options, restored }: RoomPlan, parts: SaverParts) {
    this.life = { id: randomBytes(6).toString("base64url"), follows: restored?.follows ?? [] };
    this.#room = room;
    this.#options = options;
    this.#parts = parts;
    this.#finished = new Promise((resolve) => (this.#finish = resolve));
  }

  markRunning(): Promise<void> {
    return this.#saveNext();
  }

  soon(): void {
    this.#saveBy(Math.max(this.#parts.clock.now(), this.#triedAt + SOON_MS));
  }

  async save(): Promise<void> {
    await this.#saveNext();
    const failure = this.#isFinishing && (await this.#finished);
    if (failure) throw failure;
  }

  /** Takes what `finish` is to write, for a room that is about to be suspended. It may throw. */
  freeze(): void {
    try {
      this.#last = this.#snapshot("stopped");
    } catch (error) {
      throw this.#failed(error);
    }
  }

  /** The save is no longer this server's to write or to remove. */
  abandon(): void {
    this.#isLost = true;
  }

  async finish(): Promise<void> {
    this.#isFinishing = true;
    this.#cancelTimer?.();
    await this.#current;
    this.#finish(await this.#leaveStore().catch((error: unknown) => this.#failed(error)));
  }

  async #leaveStore(): Promise<RaskError | undefined> {
    const { name, setup, settings, restored, ending } = this.#room;
    const insist = (call: (store: RoomStore) => Promise<void>): Promise<void> =>
      this.#insist(() => this.#parts.calls.run(name, call));
    if (this.#isLost) return ending;
    if (!setup.isDone) {
      if (restored) await this.#parts.calls.run(name, (store) => store.release(name));
    } else if (this.#last || settings.persistent) {
      const save = await this.#encode(this.#last ?? this.#snapshot("stopped"));
      await this.#insist(() => this.#write(save));
      await insist((store) => store.release(name));
    } else if (restored || this.#triedAt > -Infinity) await insist((store) => store.remove(name));
    return undefined;
  }

  async #insist(attempt: () => Promise<void>): Promise<void> {
    const { clock } = this.#parts;
    for (const untilMs = clock.now() + LAST_ATTEMPTS_MS; ;) {
      try {
        return await attempt();
      } catch (error) {
        if (this.#isLost || this.#parts.isOutOfTime() || clock.now() >= untilMs) throw error;
        this.#failed(error);
        await sleep(clock, RETRY_MS);
      }
    }
  }

  #saveBy(dueAt: number): void {
    const { clock } = this.#parts;
    if (dueAt >= this.#dueAt || this.#room.ending || !this.#room.setup.isDone) return;
    this.#cancelTimer?.();
    this.#dueAt = dueAt;
    // A failure has been reported.
    this.#cancelTimer = clock.schedule(
      dueAt - clock.now(),
      () => void this.#saveNext().catch(() => {}),
    );
  }

  /** It starts in a turn of its own, so never in the middle of game code. */
  #saveNext(): Promise<void> {
    if (this.#next) return this.#next;
    const next = (this.#next = this.#current.then(() => this.#saveNow()));
    this.#current = next.catch(() => {});
    return next;
  }

  async #saveNow(): Promise<void> {
    const { clock } = this.#parts;
    const { saveMs, keepSavesMs } = this.#room.ofKind.limits;
    this.#next = undefined;
    // A `leave` or `close` listener may ask, and `finish` waits for those.
    const { ending, settings, setup } = this.#room;
    if (this.#isFinishing || (ending && !(settings.persistent && setup.isDone))) return;
    const nowMs = (this.#triedAt = clock.now());
    this.#dueAt = Infinity;
    this.#saveBy(nowMs + saveMs);
    try {
      const save = await this.#encode(this.#snapshot("running"));
      // The save of a room that runs must not expire, however still it stands.
      const isFresh = !!this.#written && nowMs - this.#written.atMs < keepSavesMs / 2;
      if (!isFresh || save.digest !== this.#written!.digest) await this.#write(save);
      this.#lastFailure = undefined;
    } catch (error) {
      throw this.#failed(error);
    }
  }

  #snapshot(status: SavedRoom["status"]): Snapshot {
    const warn = (message: string): void => this.#parts.reporter.warnOnce(message);
    return snapshotOf(this.#room, status, { life: this.life, options: this.#options, warn });
  }

  #encode(snapshot: Snapshot): Promise<EncodedSave> {
    return encodeSave(snapshot, () => sleep(this.#parts.clock, 0));
  }

  async #write({ bytes, digest }: EncodedSave): Promise<void> {
    const { calls, clock, counters } = this.#parts;
    const { name, settings, ofKind } = this.#room;
    const keepMs = settings.persistent ? Infinity : ofKind.limits.keepSavesMs;
    const atMs = clock.now();
    // A write that fails may still take effect.
    this.#written = undefined;
    if (this.#isLost || !(await calls.run(name, (store) => store.write(name, bytes, keepMs)))) {
      this.abandon();
      this.#parts.lost(this.#room);
      throw unavailable("has given the room to another server");
    }
    this.#written = { digest, atMs };
    counters.saves++;
    counters.saveSeconds += (clock.now() - atMs) / 1000;
  }

  /** An outage is reported once for each room, and not for each attempt. */
  #failed(cause: unknown): RaskError {
    const error = asRaskError(cause, "BAD_SAVE");
    this.#parts.counters.saveFailures++;
    if (error.message !== this.#lastFailure) {
      this.#parts.reporter.error(error, "A room was not saved.", this.#room.face);
    }
    this.#lastFailure = error.message;
    return error;
  }
}
