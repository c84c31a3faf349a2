export type {
  DirectoryHost,
  RoomDirectory,
  RoomPlace,
  RoomRecord,
} from "./directory/room-directory.ts";
