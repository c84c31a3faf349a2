import type { Clock, RaskError } from "@rask/connection";
import type { Audience, Fields } from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import type { SeatMeter } from "../meter/seat-meter.ts";
import type { Profiler } from "../profile/profiler.ts";
import type { Reporter } from "../reporter.ts";
import type { Counters } from "../stats.ts";
import type { AwaitedHooks } from "./awaited-hooks.ts";
import type { LastListeners } from "./last-listeners.ts";
import type { StateRoom } from "./own-state.ts";
import type { RoomEvents } from "./room-events.ts";
import type { RoomService } from "./room-handle.ts";
import type { RoomRequests } from "./room-requests.ts";
import type { RoomSaver } from "./room-saver.ts";
import type { Room } from "./room.ts";

/** What all rooms and seats of a server share. */
export interface RoomParts {
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly counters: Counters;
  readonly hooks: AwaitedHooks;
  readonly lastListeners: LastListeners;
  readonly service: RoomService;
}

/** What a seat and its session may use of their room. */
export interface SeatRoom<Seat> extends StateRoom {
  readonly name: string;
  readonly ofKind: Kind;
  readonly tick: number;
  readonly saver: RoomSaver | undefined;
  readonly isSettling: boolean;
  readonly face: Room;
  readonly audience: Audience;
  readonly seats: ReadonlyMap<number, Seat>;
  readonly players: Room["players"];
  readonly events: RoomEvents;
  readonly requests: RoomRequests;
  readonly profiler: Profiler;
  readonly roster: {
    evict(seats: readonly Seat[], error: RaskError): void;
    tell(notice: "away" | "back", seat: Seat): void;
    remove(seat: Seat, error: RaskError): void;
  };
}

/** What the handshake has learnt of a new player or spectator. */
export interface Occupant {
  /** Only one from a save has an id already. */
  readonly id?: number;
  readonly user: unknown;
  readonly params: Fields;
  readonly plain: boolean;
  readonly spectator: boolean;
  readonly meter: SeatMeter;
}

/** What a client that resumes still has. */
export interface Return {
  /** It has nothing but its token. */
  readonly isReload: boolean;
  readonly standing: number;
  /** The room's life in which it `received` so many fragments. */
  readonly life: string;
  readonly received: number;
}
