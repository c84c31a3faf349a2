export type { Clock } from "./clock.ts";
export type { DatagramTransport, Lane, LaneHost } from "./lanes/datagram-transport.ts";
export type { LaneName } from "./lanes/lane-switch.ts";
export type { CreateLinkDetector, CreateLossDetector, LinkDetector } from "./link/link-detector.ts";
export type { LinkStats } from "./link/link-stats.ts";
export { RaskError, type RaskErrorCode } from "./protocol/rask-error.ts";
export type { RoomListing, RoomMetadata } from "./protocol/room-listing.ts";
