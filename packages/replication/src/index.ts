export { defineGame } from "./define-game.ts";
export { field, type Field } from "./field.ts";
export type {
  Entity,
  EntityName,
  EventName,
  EventOf,
  Game,
  InputOf,
  ParamsOf,
  PlayerState,
  ReceivedEntity,
  StateOf,
} from "./game.ts";
export { GameError, type GameErrorCode } from "./game-error.ts";
