// What @rask/server is built from. It pins this package's version exactly.
export { definitionJson } from "./definition/definition-json.ts";
export { fitted } from "./definition/fit.ts";
export type { Narrowing } from "./definition/game.ts";
export { refsOf } from "./definition/refs.ts";
export { PLAYER_TYPE, Schema, SEAT_TYPE } from "./definition/schema.ts";
export type { Shape } from "./definition/shape.ts";
export type { Fields } from "./definition/values.ts";
export {
  decodeEvent,
  type DecodedEvent,
  decodeReply,
  encodeCall,
  type EncodedEvent,
  encodeEvent,
  encodeFailure,
  type Failure,
} from "./format/events.ts";
export { MeasuringEncoder } from "./format/measuring-encoder.ts";
export type { EntryCost, StateEncoder, StateFormat } from "./format/state-format.ts";
export type { Uplink } from "./format/uplink.ts";
export { v1Encoding } from "./format/v1/encoder.ts";
export { v2Encoding } from "./format/v2/encoder.ts";
export { Audience } from "./send/audience.ts";
export { DistanceInterest } from "./send/distance-interest.ts";
export { InputBuffer } from "./send/input-buffer.ts";
export { FilterInterest, type Interest } from "./send/interest.ts";
export type { PeerView, ViewReceipt } from "./send/peer-view.ts";
export { EntityRecord } from "./world/entity-record.ts";
export { valuesOfStruct } from "./world/nested/struct-node.ts";
export { World } from "./world/world.ts";
