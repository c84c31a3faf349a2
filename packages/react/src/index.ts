export { type Connection, useConnection, type UseConnectionOptions } from "./connection.ts";
export { type RoomList, useRooms, type UseRoomsOptions } from "./rooms.ts";
export { useEntities, useEntity, useRoomState } from "./state.ts";
