import { guarded } from "@rask/connection/internal-server";

export type Log = (fields: object, message: string) => void;

/** A pino logger is one, and so is `console`. Text from players is only ever in the fields. */
export interface Logger {
  debug: Log;
  info: Log;
  warn: Log;
  error: Log;
}

const ignore: Log = () => {};

/** Logs nothing. An exception is still printed, since a game that fails unseen cannot be fixed. */
export const defaultLogger: Logger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: (fields, message) => console.error(message, fields),
};

/** The same logger, whose exceptions go no further. It is called in the middle of joins and closes. */
export function safeLogger(logger: Logger): Logger {
  let hasFailed = false;
  const at =
    (level: keyof Logger): Log =>
    (fields, message) => {
      const failed = (error: unknown): void => {
        if (!hasFailed) console.error("The logger threw.", error);
        hasFailed = true;
        if (level === "error") defaultLogger.error(fields, message);
      };
      guarded(failed, () => logger[level](fields, message));
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
