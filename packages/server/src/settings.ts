import { RaskError } from "@rask/connection";
import { Kinds } from "./kinds.ts";
import { checkFunctions, checkKeys, type Limits, limitsOf } from "./limits.ts";
import { OPTION_NAMES, type ServerOptions } from "./options.ts";

/** The options that are plain values, checked and with their defaults. They never change. */
export interface Settings {
  readonly limits: Limits;
  readonly kinds: Kinds;
  readonly origins: ReadonlySet<string> | undefined;
  readonly plainClients: boolean;
  readonly trustProxy: boolean;
}

export function settingsOf(options: ServerOptions, warn: (message: string) => void): Settings {
  checkKeys("createServer", options, OPTION_NAMES);
  checkFunctions("", options, ["authenticate", "onError", "createLossDetector"]);
  if (options.store !== undefined && typeof options.store?.take !== "function") {
    throw new RaskError("BAD_OPTION", 'store must be a store, such as folderStore("saves").');
  }
  const limits = limitsOf(options.limits);
  return {
    limits,
    kinds: new Kinds(options, limits, warn),
    origins: options.origins && originsOf(options.origins),
    plainClients: options.plainClients ?? !(options.game || options.kinds),
    trustProxy: !!options.trustProxy,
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
