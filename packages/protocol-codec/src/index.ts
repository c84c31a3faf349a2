export { BitReader } from "./bit-reader.ts";
export { BitWriter } from "./bit-writer.ts";
export { decode } from "./decode.ts";
export { encode, encodedLength, encodeInto } from "./encode.ts";
export type { Codec, Message } from "./message.ts";
export { ProtocolError, type ProtocolErrorCode } from "./protocol-error.ts";
export { decodeString, encodeString } from "./string.ts";
