export type GameErrorCode =
  | "BAD_DEFINITION"
  | "BAD_VALUE"
  | "UNKNOWN_NAME"
  | "UNKNOWN_ENTITY"
  | "TOO_MANY_ENTITIES"
  | "EVENT_TOO_LARGE"
  | "NOT_OWNER"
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
