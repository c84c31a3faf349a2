export { connect } from "./connect.ts";
export { listRooms } from "./net/list-rooms.ts";
export * from "./shared-exports.ts";
