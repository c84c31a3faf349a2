import type { RaskError } from "@rask/connection";
import { guarded } from "@rask/connection/internal-server";
import type { World } from "@rask/replication/internal-server";
import type { Logger } from "../logger.ts";
import type { FrameSender } from "./frame-sender.ts";
import type { RoomListeners } from "./room-listeners.ts";
import type { Player } from "./room.ts";
import type { Seat } from "./seat.ts";
import type { Session } from "./session.ts";

interface RosterRoom {
  readonly name: string;
  readonly tick: number;
  readonly ending: RaskError | undefined;
  readonly world: World;
  readonly notices: RoomListeners;
  readonly frames: FrameSender;
  readonly saver: { soon(): void } | undefined;
  readonly door: { advanceSoon(): void };
  readonly report: (error: unknown) => void;
  changed(): void;
}

/** Who is in a room. Each player whose `join` was told gets one `leave`, and no other does. */
export class Roster {
  /** Of players and of spectators. */
  readonly seats: Map<number, Seat> = new Map();
  /** The same, as game code holds them. */
  readonly players: Map<number, Player> = new Map();
  readonly spectators: Map<number, Player> = new Map();
  /** A player has been admitted at some time. */
  hasBegun: boolean = false;
  readonly #room: RosterRoom;
  readonly #logger: Logger;
  /** Players who are gone, and whose `leave` has not reached all listeners. */
  #leaving: number = 0;

  constructor(room: RosterRoom, logger: Logger) {
    this.#room = room;
    this.#logger = logger;
  }

  get hasPlayers(): boolean {
    return this.players.size + this.#leaving > 0;
  }

  /** Game code may hold a player behind a proxy, which hands on its properties' descriptors. */
  seatOf(player: Player): Seat | undefined {
    const seat = this.seats.get(player.id);
    return seat?.stats === Object.getOwnPropertyDescriptor(player, "stats")?.value
      ? seat
      : undefined;
  }

  admit(seat: Seat, openSession: () => Session): void {
    const room = this.#room;
    if (!seat.connect(openSession)) return;
    this.#logger.debug({ room: room.name, player: seat.id }, "A player joined.");
    if (room.ending) return seat.vacate(room.ending);
    this.add(seat);
    this.hasBegun ||= !seat.spectator;
    room.saver?.soon();
    room.changed();
    room.notices.emit(seat.spectator ? "spectatorJoin" : "join", seat.face);
  }

  add(seat: Seat): void {
    this.seats.set(seat.id, seat);
    (seat.spectator ? this.spectators : this.players).set(seat.id, seat.face);
  }

  tell(notice: "away" | "back", { spectator, face }: Seat): void {
    if (!spectator) this.#room.notices.emit(notice, face);
  }

  remove({ id, face, spectator }: Seat, { code }: RaskError): void {
    const room = this.#room;
    if (!this.seats.delete(id)) return room.world.dismiss(id);
    (spectator ? this.spectators : this.players).delete(id);
    if (!spectator) this.#leaving++;
    room.notices.leave(spectator ? "spectatorLeave" : "leave", [face, code], () => {
      this.#logger.debug({ room: room.name, player: id, code }, "A player left.");
      room.world.dismiss(id);
      if (!spectator) this.#leaving--;
      room.saver?.soon();
      room.door.advanceSoon();
      room.changed();
    });
  }

  /**
   * The server's own decision, so the players still get what game code did up to now, before any
   * `leave` listener changes it. One that is turned away by a `join` listener gets nothing.
   */
  evict(seats: readonly Seat[], error: RaskError): void {
    const { frames, notices, tick, report } = this.#room;
    frames.whenSent(() => {
      const admitted = seats.filter((seat) => seat.hasHadFrame || !notices.isJoining(seat.face));
      guarded(report, () => frames.sendLast(admitted, tick, error));
      for (const seat of seats) seat.vacate(error);
    });
  }
}
