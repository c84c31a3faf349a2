export { connect } from "./connect.ts";
export { listRooms } from "./list-rooms.ts";
export * from "./shared-exports.ts";
