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
