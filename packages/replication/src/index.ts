export { defineGame } from "./definition/define-game.ts";
export { field, type Field, type Frozen, type ValueOf } from "./definition/field.ts";
export type {
  ArgsOf,
  Entity,
  EntityName,
  EventName,
  EventOf,
  Game,
  InputOf,
  ParamsOf,
  PlayerState,
  ReceivedEntity,
  RequestName,
  ResultOf,
  StateOf,
  StepRoom,
} from "./definition/game.ts";
export { GameError, type GameErrorCode } from "./definition/game-error.ts";
