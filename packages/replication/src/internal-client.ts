// What @rask/client is built from. It pins this package's version exactly.
export { AdaptedSchema } from "./definition/adapted-schema.ts";
export type { Narrowing } from "./definition/game.ts";
export { entityMap, PRINTABLE } from "./definition/printing.ts";
export { PLAYER_TYPE, Schema, SEAT_TYPE, STATE_TYPE } from "./definition/schema.ts";
export type { Shape } from "./definition/shape.ts";
export type { Span } from "./definition/timeline.ts";
export { exposed, type Fields, mix } from "./definition/values.ts";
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
export type { Body } from "./predict/body.ts";
export { type Mismatch, Prediction, type PredictionHost, type Step } from "./predict/prediction.ts";
export { Outbox, type OutboxReceipt } from "./receive/outbox.ts";
export { type Change, Replica, type ReplicaEntity, type ReplicaTime } from "./receive/replica.ts";
