import { RaskError } from "@rask/connection";
import { unknownOptions } from "@rask/connection/internal-server";
import type { FormatLimits } from "@rask/resource-formats";

export interface FolderLimits {
  /** Files and subfolders in the resource folder. Default 20,000 if every file is served. */
  readonly maxFolderFiles: number;
  /** Of all those files together. Default 1 GiB if every file is served. */
  readonly maxFolderBytes: number;
}

export type ResourceLimits = FormatLimits & Partial<FolderLimits>;

/** Past a limit, that client alone is slowed, or is refused with a message that names the limit. */
export interface Limits extends Partial<ResourceLimits> {
  /** A message from a client, and an event in either direction. Default 64 KiB. */
  maxMessageBytes: number;
  /** From one client, on both lanes. Answers to the server's own traffic are free. Default 300. */
  messagesPerSecond: number;
  /** What a client may send at once, as after a stall. Default 3,000. */
  messageBurst: number;
  /** Of a client's messages other than packets, besides what it needs to ask for each resource. Default 64 KiB. */
  controlBytesPerSecond: number;
  /** From one player, with requests. An event that its handlers send counts a tenth for each listener. Default 3,000. */
  eventsPerSecond: number;
  /** Of one seat, with reloads. Default 2. */
  resumesPerSecond: number;
  /** Joins and reloads from one address, and as many listings. Default 200. */
  handshakesPerSecond: number;
  /** Resources to one address. Default 128 MiB. */
  downloadBytesPerSecond: number;
  /** Resources to one client beyond two copies of all. Default 1 MiB. */
  repeatBytesPerSecond: number;
  /**
   * Unsent data for one client, present or away, besides the resource under way. Default 1 MiB, or
   * four times `maxMessageBytes` if that is more.
   */
  maxBacklogBytes: number;
  /** The ceiling of each client's budget for state and events. Default 256 KiB. */
  maxSendBytesPerSecond: number;
  /** From connecting to having a seat, with `authenticate`, `loadRoom` and `checkJoin`. Default 5 s. */
  handshakeMs: number;
  /** Default 15 s. */
  silenceMs: number;
  /** How long a seat is kept for a player who is away. 0 turns resuming off. Default 30 s. */
  resumeMs: number;
  /** How long a ticket holds its seat, and a created room waits for a first player. Default 30 s. */
  ticketMs: number;
  /** Players, spectators and watchers, with those who are away. Default 10,000. */
  maxConnections: number;
  /**
   * With those that are loading or empty. Past it, a new room takes the place of the empty one that
   * would close first. Default 10,000, or `maxConnections` if that is more.
   */
  maxRooms: number;
  /** The share of `maxConnections` that one address can have. Default half, and at least 2,000. */
  maxSeatsPerAddress: number;
  /**
   * Seats that are kept for one address, besides one for each of its players who are present. Past
   * it, a new seat takes the place of one. Default 50, and at most half of `maxConnections`.
   */
  maxKeptSeatsPerAddress: number;
  /** Default 256. */
  maxHandshakesPerAddress: number;
  /** In one room. Default 65,535. */
  maxEntities: number;
  /** The most that the definition lets one entity, or the room's state, take. Default 1 MiB. */
  maxEntityBytes: number;
  /** One player's requests whose handlers have not ended. Default 256. */
  maxPendingRequests: number;
  /** Default 64 characters. */
  maxRoomNameLength: number;
  /** Packets to one client that await a verdict. Default 1,024. */
  ackWindow: number;
  /** How far back `room.rewind` reaches. Default 250 ms. */
  rewindMs: number;
  /** How long a shutdown waits for async `leave` and `close` listeners, and a hand-over for requests. Default 5 s. */
  shutdownMs: number;
  /** With a `store`: how often a room that has changed is saved. Default 5 s. */
  saveMs: number;
  /** How long the `store` has for one call. Default 5 s. */
  storeMs: number;
  /** How long the save of a room that is not `persistent` waits for someone to return. Default a day. */
  keepSavesMs: number;
}

type OwnLimit = Exclude<keyof Limits, keyof ResourceLimits>;

/** A default can follow the limits that come before it. */
type Default = number | ((limits: Limits) => number);

const MAX_INTEGER = 2 ** 31 - 1;

/** The least values are what Rask's own client needs to work. */
const RANGES: Record<OwnLimit, [initial: Default, min: number, max?: number]> = {
  maxMessageBytes: [64 * 1024, 1100],
  messagesPerSecond: [300, 5],
  messageBurst: [3000, 10],
  controlBytesPerSecond: [64 * 1024, 1100],
  eventsPerSecond: [3000, 10],
  resumesPerSecond: [2, 1],
  handshakesPerSecond: [200, 1],
  downloadBytesPerSecond: [128 * 1024 * 1024, 4096],
  repeatBytesPerSecond: [1024 * 1024, 4096],
  maxBacklogBytes: [({ maxMessageBytes }) => Math.max(1024 * 1024, 4 * maxMessageBytes), 1100],
  maxSendBytesPerSecond: [256 * 1024, 256],
  handshakeMs: [5000, 1],
  silenceMs: [15_000, 1],
  resumeMs: [30_000, 0],
  ticketMs: [30_000, 1],
  maxConnections: [10_000, 1],
  maxRooms: [({ maxConnections }) => Math.max(10_000, maxConnections), 1],
  maxSeatsPerAddress: [({ maxConnections }) => Math.max(2000, Math.ceil(maxConnections / 2)), 1],
  maxKeptSeatsPerAddress: [({ maxConnections }) => Math.min(50, Math.ceil(maxConnections / 2)), 1],
  maxHandshakesPerAddress: [256, 1],
  maxEntities: [65_535, 0],
  maxEntityBytes: [1024 * 1024, 1024],
  maxPendingRequests: [256, 1],
  maxRoomNameLength: [64, 1],
  ackWindow: [1024, 64, 16_384],
  rewindMs: [250, 0, 10_000],
  shutdownMs: [5000, 0],
  saveMs: [5000, 10],
  storeMs: [5000, 1],
  keepSavesMs: [86_400_000, 1000],
};
const RESOURCE_LIMITS = [
  "maxResourceBytes",
  "maxTextureSide",
  "maxJsonDepth",
  "maxFolderFiles",
  "maxFolderBytes",
];

export function limitsOf(given: Partial<Limits> = {}): Limits {
  checkKeys("limits", given, [...Object.keys(RANGES), ...RESOURCE_LIMITS]);
  const limits = { ...given } as Limits;
  for (const name of Object.keys(RANGES) as OwnLimit[]) {
    const [initial, min, max] = RANGES[name];
    const usual = typeof initial === "number" ? initial : Math.min(MAX_INTEGER, initial(limits));
    limits[name] = checkInteger(`limits.${name}`, given[name] ?? usual, min, max);
  }
  return limits;
}

export function checkInteger(
  name: string,
  value: number,
  min: number,
  max: number = MAX_INTEGER,
): number {
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RaskError("BAD_OPTION", `${name} must be a whole number from ${min} to ${max}.`);
}

/** A misspelt `authenticate` or limit must not leave a server open without a word. */
export function checkKeys(name: string, given: object, known: readonly string[]): void {
  const mistake = unknownOptions(name, given, known);
  if (mistake) throw new RaskError("BAD_OPTION", mistake);
}

export function checkFunctions<Options>(
  path: string,
  given: Options,
  names: readonly (keyof Options & string)[],
): void {
  for (const name of names) {
    if (given[name] === undefined || typeof given[name] === "function") continue;
    throw new RaskError("BAD_OPTION", `${path}${name} must be a function.`);
  }
}

export function backlogFull({ maxBacklogBytes }: Limits): RaskError {
  const limit = `maxBacklogBytes (${maxBacklogBytes})`;
  return new RaskError("BACKLOG_FULL", `More than ${limit} waits for this client.`);
}
