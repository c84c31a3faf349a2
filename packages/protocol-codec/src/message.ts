export type Message =
  | { opcode: 10; resourceType: number; resourceId: number; data: Uint8Array }
  | { opcode: 11 | 128; x: number; y: number; status: number }
  | { opcode: 255; extOpcode: number; payload: Uint8Array };

/** What a server or client can be given in place of this package. It handles whole messages. */
export interface Codec {
  encode(message: Message): Uint8Array;
  /** Returns the number of bytes written. */
  encodeInto(message: Message, bytes: Uint8Array, offset?: number): number;
  encodedLength(message: Message): number;
  decode(bytes: Uint8Array): Message;
}

export const HEADER_BYTES = 4;
export const RESOURCE_HEADER_BYTES = 12;
export const STATE_BYTES = 16;
