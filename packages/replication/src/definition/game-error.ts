export type GameErrorCode =
  | "BAD_DEFINITION"
  | "BAD_VALUE"
  | "UNKNOWN_NAME"
  | "UNKNOWN_ENTITY"
  | "TOO_MANY_ENTITIES"
  | "EVENT_TOO_LARGE"
  | "NOT_OWNER"
  | "DETACHED"
  | "OUTDATED"
  | "GAME_MISMATCH"
  | "BAD_MESSAGE";

/** A definition, value or packet that does not fit the game. Tell them apart by `code`. */
export class GameError extends Error {
  override readonly name: string = "GameError";
  readonly code: GameErrorCode;

  constructor(code: GameErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

export function malformed(what: string): never {
  throw new GameError("BAD_MESSAGE", `The message has a bad ${what}.`);
}

export function badValue(path: string, wanted: string): never {
  throw new GameError("BAD_VALUE", `${path} must be ${wanted}.`);
}

/** A codec's errors name `bag[]`. Whoever knows the index or key fills it in. */
export function withKey(error: unknown, path: string, key: unknown): unknown {
  if (!(error instanceof GameError) || !error.message.startsWith(`${path}[]`)) return error;
  const rest = error.message.slice(path.length + 2);
  return new GameError(error.code, `${path}[${JSON.stringify(key)}]${rest}`);
}
