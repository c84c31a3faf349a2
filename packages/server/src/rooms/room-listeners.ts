import { checkNotice, Emitter } from "@rask/connection/internal-server";
import type { LastListeners } from "./last-listeners.ts";
import type { Player, Room, RoomNotices } from "./room.ts";

const NOTICES = "tick join leave away back spectatorJoin spectatorLeave suspend close";

type Listener = (...args: unknown[]) => unknown;

interface ListenedRoom {
  readonly face: Room;
  readonly report: (error: unknown) => void;
}

/**
 * A room's notices. A listener may kick or close, so the notices that follow from that wait until
 * the present one has reached all: each listener hears of a player's leave last, and then of the close.
 */
export class RoomListeners {
  readonly #room: ListenedRoom;
  readonly #last: LastListeners;
  readonly #emitter: Emitter<RoomNotices>;
  /** The players whose notices are under way, the innermost last. */
  readonly #subjects: Player[] = [];
  /** Leaves of those players. */
  readonly #waiting: (() => void)[] = [];
  /** How many `join` listeners have begun for a player and not ended. */
  readonly #openJoins: WeakMap<Player, number> = new WeakMap();
  #closeIsDue: boolean = false;

  constructor(room: ListenedRoom, last: LastListeners) {
    this.#room = room;
    this.#last = last;
    this.#emitter = new Emitter(room.report);
  }

  on(name: keyof RoomNotices, listener: Listener): () => void {
    return this.#emitter.on(checkNotice(name, NOTICES), this.#watched(name, listener));
  }

  isJoining(player: Player): boolean {
    return !!this.#openJoins.get(player);
  }

  tick(seconds: number): void {
    this.#emitter.emit("tick", seconds);
  }

  suspend(): void {
    this.#emitter.emit("suspend");
  }

  emit(name: "join" | "spectatorJoin" | "away" | "back", player: Player): void {
    this.#about(player, () => this.#emitter.emit(name, player));
  }

  leave(
    name: "leave" | "spectatorLeave",
    [player, cause]: RoomNotices["leave"],
    afterwards: () => void,
  ): void {
    const tell = (): void => {
      this.#emitter.emit(name, player, cause);
      afterwards();
    };
    if (this.#subjects.includes(player)) this.#waiting.push(() => this.#about(player, tell));
    else this.#about(player, tell);
  }

  close(): void {
    this.#closeIsDue = true;
    this.#goOn();
  }

  #about(player: Player, tell: () => void): void {
    this.#subjects.push(player);
    tell();
    this.#subjects.pop();
    this.#goOn();
  }

  #goOn(): void {
    if (this.#subjects.length > 0) return;
    const next = this.#waiting.shift();
    if (next) return next();
    if (!this.#closeIsDue) return;
    this.#closeIsDue = false;
    this.#emitter.emit("close");
  }

  #watched(name: keyof RoomNotices, listener: Listener): Listener {
    if (name === "join" || name === "spectatorJoin") {
      return (player) => this.#runJoin(listener, player as Player);
    }
    if (name !== "leave" && name !== "spectatorLeave" && name !== "close") return listener;
    return (...args) =>
      this.#last.run(this.#room.face, args[0] as Player | undefined, () => listener(...args));
  }

  #runJoin(listener: Listener, player: Player): unknown {
    const count = (change: number): unknown =>
      this.#openJoins.set(player, (this.#openJoins.get(player) ?? 0) + change);
    let result: unknown;
    count(1);
    try {
      result = listener(player);
      return result instanceof Promise && result.finally(() => count(-1));
    } finally {
      if (!(result instanceof Promise)) count(-1);
    }
  }
}
