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
  type Entity,
  type EventOf,
  field,
  type Frozen,
  type Game,
  type InputOf,
  type PlayerState,
  type StepRoom,
  type ValueOf,
} from "@rask/replication";
export type {
  DirectoryHost,
  RoomDirectory,
  RoomPlace,
  RoomRecord,
} from "./directory/room-directory.ts";
export type { Limits } from "./limits.ts";
export type { Logger } from "./logger.ts";
export { createMatchmaker, type Matchmaker } from "./matchmaker/matchmaker.ts";
export type { MatchmakerOptions, WaitOptions } from "./matchmaker/options.ts";
export type { AcceptOptions, SocketLike } from "./net/given-socket.ts";
export {
  type AuthenticationRequest,
  defineKind,
  type KindOptions,
  type LoadRequest,
  type ServerOptions,
} from "./options.ts";
export type { ProfileBytes, ProfileReport, RoomProfile } from "./profile/profile.ts";
export * from "./resources/index.ts";
export { Refusal } from "./rooms/refusal.ts";
export type { CreateRoomOptions, RoomHandle, RoomService } from "./rooms/room-handle.ts";
export type { JoinRequest, Player, Room } from "./rooms/room.ts";
export { readSave } from "./saving/save-format.ts";
export type { SavedEntity, SavedRoom, SavedSeat } from "./saving/save.ts";
export { createServer, type ListenOptions, type Server } from "./server.ts";
export type { ServerStats } from "./stats.ts";
export { folderStore } from "./stores/folder-store.ts";
export type { RoomStore } from "./stores/room-store.ts";
