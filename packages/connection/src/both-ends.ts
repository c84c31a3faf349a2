// What the two internal entries have in common.
export { clockOf } from "./clock.ts";
export { checkNotice, Emitter, guarded } from "./emitter.ts";
export { EventReceiver } from "./events/event-receiver.ts";
export { EventSection } from "./events/event-section.ts";
export { EventSender } from "./events/event-sender.ts";
export type { Fragment } from "./events/fragment.ts";
export { LaneSwitch } from "./lanes/lane-switch.ts";
export { newLinkStats } from "./link/link-stats.ts";
export { Link } from "./link/link.ts";
export type { Section, Sending } from "./link/section.ts";
export { closeCodeOf, closeReasonOf, errorOfClose, isResumable } from "./protocol/close-codes.ts";
export * from "./protocol/messages.ts";
export { asRaskError } from "./protocol/rask-error.ts";
export { checkRoomName, pathOfRoom } from "./protocol/room-name.ts";
export { type Extension, Wire } from "./protocol/wire.ts";
export { publicFace } from "./public-face.ts";
export { TokenBucket } from "./token-bucket.ts";
export { unknownOptions } from "./unknown-options.ts";
