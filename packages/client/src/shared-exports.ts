export {
  type Clock,
  type CreateLinkDetector,
  type CreateLossDetector,
  type DatagramTransport,
  type Lane,
  type LaneHost,
  type LinkDetector,
  type LinkStats,
  RaskError,
  type RaskErrorCode,
  type RoomListing,
  type RoomMetadata,
} from "@rask/connection";
export {
  defineGame,
  type EventOf,
  field,
  type Frozen,
  type Game,
  type InputOf,
  type PlayerState,
  type ReceivedEntity,
  type StepRoom,
  type ValueOf,
} from "@rask/replication";
export type { Client, ClientNotices, Misprediction, Prediction } from "./client.ts";
export { routePhaserLoader } from "./engines/phaser.ts";
export { routePixiAssets } from "./engines/pixi.ts";
export type {
  ConnectOptions,
  ListRoomsOptions,
  RequestOptions,
  WatchRoomsOptions,
  WebSocketClass,
  WebSocketLike,
} from "./options.ts";
export { type Character, unpackCharacter } from "./resources/character.ts";
export type { Progress, Resource, ResourceCache, ResourceInfo } from "./resources/resource.ts";
