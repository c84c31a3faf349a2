export { connect } from "./connect.ts";
export { listRooms } from "./lobby/list-rooms.ts";
export { watchRooms } from "./lobby/watch-rooms.ts";
export { resumeOrConnect } from "./resume-or-connect.ts";
export * from "./shared-exports.ts";
