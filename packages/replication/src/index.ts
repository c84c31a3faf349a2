export { defineGame } from "./definition/define-game.ts";
export { field, type Field } from "./definition/field.ts";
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
} from "./definition/game.ts";
export { GameError, type GameErrorCode } from "./definition/game-error.ts";
