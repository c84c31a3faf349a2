// What @rask/client is built from. It pins this package's version exactly.
export { AdaptedSchema } from "./definition/adapted-schema.ts";
export type { Narrowing } from "./definition/game.ts";
export { PLAYER_TYPE, Schema, SEAT_TYPE, STATE_TYPE } from "./definition/schema.ts";
export type { Fields } from "./definition/values.ts";
export type { Downlink } from "./format/downlink.ts";
export {
  decodeEvent,
  type DecodedEvent,
  type DecodedFailure,
  decodeReply,
  encodeCall,
  type EncodedEvent,
  encodeEvent,
} from "./format/events.ts";
export type { StateDecoder, StateFormat } from "./format/state-format.ts";
export { v1Decoding } from "./format/v1/decoder.ts";
export { v2Decoding } from "./format/v2/decoder.ts";
export { Outbox, type OutboxReceipt } from "./receive/outbox.ts";
export { Prediction } from "./receive/prediction.ts";
export { type Change, Replica, type ReplicaEntity } from "./receive/replica.ts";
