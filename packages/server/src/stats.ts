import type { RaskErrorCode } from "@rask/connection";

/** What has happened since the server was made. */
export interface Counters {
  ticks: number;
  /** The time spent in ticks: game code and sending, for all rooms. */
  tickSeconds: number;
  /** Of messages on both lanes, resources included, without WebSocket or UDP framing. */
  bytesSent: number;
  bytesReceived: number;
  /** Verdicts on the server's tracked packets. */
  packetsArrived: number;
  packetsLost: number;
  /** Saves that the store has written, the time that it took for them, and those that failed. */
  saves: number;
  saveSeconds: number;
  saveFailures: number;
  /** Rooms that were opened from a save. */
  restores: number;
  /** Connections that the server refused or closed, by cause. */
  refusals: Partial<Record<RaskErrorCode, number>>;
}

export interface ServerStats extends Counters {
  connections: number;
  rooms: number;
  /** With those who are away. */
  players: number;
  playersAway: number;
  playersOnDatagrams: number;
  spectators: number;
  /** Clients of `watchRooms`. */
  watchers: number;
  /** The mean and the highest among the native players who are present. */
  roundTripMs: number;
  maxRoundTripMs: number;
  /** The server is closing and takes no new rooms. */
  draining: boolean;
}

export function newCounters(): Counters {
  return {
    ticks: 0,
    tickSeconds: 0,
    bytesSent: 0,
    bytesReceived: 0,
    packetsArrived: 0,
    packetsLost: 0,
    saves: 0,
    saveSeconds: 0,
    saveFailures: 0,
    restores: 0,
    refusals: {},
  };
}
