export type { Clock } from "./clock.ts";
export type { DatagramTransport, Lane, LaneHost } from "./datagram-transport.ts";
export type { CreateLossDetector, LaneName } from "./link-host.ts";
export type { LinkStats } from "./link-stats.ts";
export { RaskError, type RaskErrorCode } from "./rask-error.ts";
export type { RoomListing, RoomMetadata } from "./room-listing.ts";
