import { guarded, unknownOptions } from "@rask/connection/internal-server";
import { defaultLogger, type Logger, safeLogger } from "./logger.ts";
import type { ServerOptions } from "./options.ts";
import type { Room } from "./rooms/room.ts";

/** Game code that makes up names must not fill the memory. */
const MAX_MISTAKES = 100;

/** Where a server's log lines, warnings and exceptions go. */
export class Reporter {
  readonly logger: Logger;
  readonly #options: Pick<ServerOptions, "logger" | "onError">;
  readonly #mistakes: Set<string> = new Set();

  constructor(options: Pick<ServerOptions, "logger" | "onError">) {
    this.logger = options.logger ? safeLogger(options.logger) : defaultLogger;
    this.#options = options;
  }

  /** Tells the developer of a likely mistake, even if there is no logger. */
  warn(fields: object, message: string): void {
    if (this.#options.logger) this.logger.warn(fields, message);
    else console.warn(message);
  }

  /** For a mistake in a call, which game code may repeat in every tick. */
  warnOnce(message: string): void {
    if (this.#mistakes.has(message) || this.#mistakes.size === MAX_MISTAKES) return;
    this.#mistakes.add(message);
    this.warn({}, message);
  }

  /** Warns of options that `owner` would ignore. */
  checkOptions(owner: string, given: unknown, known: readonly string[]): void {
    if (typeof given === "object") {
      const mistake = unknownOptions(owner, given ?? undefined, known);
      if (mistake) this.warnOnce(mistake);
    } else if (known.length > 0 && (typeof given === "number" || typeof given === "boolean")) {
      this.warnOnce(`${owner} takes its options as an object: { ${known.join(", ")} }.`);
    }
  }

  error(error: unknown, message: string, room?: Room): void {
    const { logger, onError } = this.#options;
    const log = (err: unknown): void => this.logger.error({ err, room: room?.name }, message);
    if (onError) guarded(log, onError, error, room);
    if (logger || !onError) log(error);
  }
}
