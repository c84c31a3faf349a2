import { guarded } from "@rask/connection/internal-server";
import { defaultLogger, type Logger } from "./logger.ts";
import type { ServerOptions } from "./options.ts";
import type { Room } from "./rooms/room.ts";

/** Where a server's log lines, warnings and exceptions go. */
export class Reporter {
  readonly logger: Logger;
  readonly #options: Pick<ServerOptions, "logger" | "onError">;

  constructor(options: Pick<ServerOptions, "logger" | "onError">) {
    this.logger = options.logger ?? defaultLogger;
    this.#options = options;
  }

  /** Tells the developer of a likely mistake, even if there is no logger. */
  warn(fields: object, message: string): void {
    if (this.#options.logger) this.logger.warn(fields, message);
    else console.warn(message);
  }

  error(error: unknown, message: string, room?: Room): void {
    const { logger, onError } = this.#options;
    const log = (err: unknown): void => this.logger.error({ err, room: room?.name }, message);
    if (onError) guarded(log, onError, error, room);
    if (logger || !onError) log(error);
  }
}
