import { RaskError } from "@rask/connection";
import { defineGame, GameError } from "@rask/replication";
import { Schema } from "@rask/replication/internal-server";
import { checkInteger, checkKeys, type Limits, limitsOf } from "./limits.ts";
import { OPTION_NAMES, type ServerOptions } from "./options.ts";

/** The options that are plain values, checked and with their defaults. They never change. */
export interface Settings {
  readonly limits: Limits;
  readonly schema: Schema;
  readonly admitOutdated: boolean;
  readonly roomCapacity: number;
  readonly tickRate: number;
  readonly sendRate: number;
  readonly origins: ReadonlySet<string> | undefined;
  readonly plainClients: boolean;
  readonly trustProxy: boolean;
}

export function settingsOf(options: ServerOptions, warn?: (message: string) => void): Settings {
  checkKeys("createServer", options, OPTION_NAMES);
  for (const name of ["onRoom", "authenticate", "onError", "createLossDetector"] as const) {
    if (options[name] === undefined || typeof options[name] === "function") continue;
    throw new RaskError("BAD_OPTION", `${name} must be a function.`);
  }
  const limits = limitsOf(options.limits);
  const tickRate = checkInteger("tickRate", options.tickRate ?? 30, 1, 1000);
  return {
    limits,
    tickRate,
    sendRate: checkInteger("sendRate", options.sendRate ?? tickRate, 1, tickRate),
    roomCapacity: checkInteger("roomCapacity", options.roomCapacity ?? 2, 1),
    origins: options.origins && originsOf(options.origins),
    schema: checkSizes(new Schema(options.game && defineGame(options.game as never), warn), limits),
    admitOutdated: !!options.admitOutdated,
    plainClients: options.plainClients ?? !options.game,
    trustProxy: !!options.trustProxy,
  };
}

function checkSizes(schema: Schema, { maxEntityBytes }: Limits): Schema {
  for (const { name, maxBits } of schema.types) {
    if (maxBits <= maxEntityBytes * 8) continue;
    const size = `${name} can take ${Math.ceil(maxBits / 8)} bytes`;
    const advice = "Lower its fields' limits, split it, or raise limits.maxEntityBytes";
    throw new GameError("BAD_DEFINITION", `${size}. ${advice} (${maxEntityBytes}).`);
  }
  return schema;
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
