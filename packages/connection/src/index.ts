export type { DatagramTransport, Lane, LaneHost } from "./datagram-transport.ts";
export type { RoomListing, RoomMetadata } from "./room-listing.ts";
