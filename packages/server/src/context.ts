import {
  type Clock,
  clockOf,
  type CreateLossDetector,
  guarded,
  RaskError,
  Wire,
} from "@rask/connection/internal";
import { LossDetector } from "@rask/loss-detector";
import {
  BitReader,
  BitWriter,
  decode,
  encode,
  encodedLength,
  encodeInto,
} from "@rask/protocol-codec";
import { defineGame } from "@rask/replication";
import { Schema } from "@rask/replication/internal";
import { memoryDirectory } from "./directory/memory-directory.ts";
import type { RoomDirectory } from "./directory/room-directory.ts";
import { checkInteger, checkKeys, type Limits, limitsOf } from "./limits.ts";
import { defaultLogger, type Log, type Logger } from "./logger.ts";
import { FrameWriter } from "./net/frame-writer.ts";
import { OPTION_NAMES, type ServerOptions } from "./options.ts";
import { ResourceShelf } from "./resources/resource-store.ts";
import type { Room } from "./rooms/room.ts";
import type { Seat } from "./rooms/seat.ts";
import { PlainMessages } from "./sessions/plain-messages.ts";
import { type Counters, newCounters } from "./stats.ts";

/** One server's checked options and the parts that all its rooms and connections share. */
export interface Context {
  readonly options: ServerOptions;
  readonly limits: Limits;
  readonly roomCapacity: number;
  readonly tickRate: number;
  readonly sendRate: number;
  readonly origins: ReadonlySet<string> | undefined;
  readonly schema: Schema;
  readonly wire: Wire;
  readonly frames: FrameWriter;
  readonly createLossDetector: CreateLossDetector;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly directory: RoomDirectory;
  readonly resources: ResourceShelf;
  readonly plainMessages: PlainMessages;
  readonly counters: Counters;
  /** The player whose events game code is handling at this moment. */
  speaker?: Seat | undefined;
  /** Bytes to build a message in, valid until the next call. */
  scratch(length: number): Uint8Array;
  report(error: unknown, message: string, room?: Room): void;
  /** Tells the developer of a likely mistake, even if there is no logger. */
  readonly warn: Log;
}

export function contextOf(options: ServerOptions): Context {
  checkKeys("createServer's options", options, OPTION_NAMES);
  for (const name of ["onRoom", "authenticate", "onError", "createLossDetector"] as const) {
    if (options[name] === undefined || typeof options[name] === "function") continue;
    throw new RaskError("BAD_OPTION", `${name} must be a function.`);
  }
  const limits = limitsOf(options.limits);
  const tickRate = checkInteger("tickRate", options.tickRate ?? 30, 1, 1000);
  const codec = options.codec ?? { encode, encodeInto, encodedLength, decode };
  const logger = options.logger ?? defaultLogger;
  let scratch = new Uint8Array(0);
  return {
    options,
    limits,
    tickRate,
    sendRate: checkInteger("sendRate", options.sendRate ?? tickRate, 1, tickRate),
    roomCapacity: checkInteger("roomCapacity", options.roomCapacity ?? 2, 1),
    origins: options.origins && originsOf(options.origins),
    schema: new Schema(options.game && defineGame(options.game as never)),
    wire: new Wire(codec, BitReader, BitWriter),
    frames: new FrameWriter(codec),
    createLossDetector:
      options.createLossDetector ?? ((handler, settings) => new LossDetector(handler, settings)),
    clock: options.clock ?? clockOf<NodeJS.Timeout>(globalThis),
    logger,
    directory: options.cluster ?? memoryDirectory(),
    resources: new ResourceShelf(limits),
    plainMessages: new PlainMessages(codec),
    counters: newCounters(),
    scratch(length) {
      if (length > scratch.length) scratch = new Uint8Array(2 * length);
      return scratch.subarray(0, length);
    },
    warn: (fields, message) =>
      options.logger ? options.logger.warn(fields, message) : console.warn(message),
    report(error, message, room) {
      const log = (err: unknown): void => logger.error({ err, room: room?.name }, message);
      if (options.onError) guarded(log, options.onError, error, room);
      if (options.logger || !options.onError) log(error);
    },
  };
}

function originsOf(origins: readonly string[]): Set<string> {
  // "localhost:3000" parses, as a scheme and a path, and would match no page.
  const isOrigin = (text: string): boolean => URL.canParse(text) && `${text}`.includes("://");
  if (!Array.isArray(origins) || !origins.every(isOrigin)) {
    throw new RaskError("BAD_OPTION", "origins must list addresses such as https://game.example.");
  }
  // The origin of an app's own scheme parses as "null", which sandboxed pages send too.
  const normal = (text: string): string => new URL(text).origin.replace(/^null$/, () => text);
  return new Set(origins.map(normal));
}
