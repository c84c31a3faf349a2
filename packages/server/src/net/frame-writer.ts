import { Socket as NetSocket } from "node:net";
import type { Duplex } from "node:stream";
import type { Codec, Message } from "@rask/protocol-codec";

const SLAB_BYTES = 64 * 1024;
const FINAL_BINARY_FRAME = 0x82;

/**
 * Encodes a message behind its WebSocket header and writes both at once. `ws` would allocate a
 * header and make two corked writes, which costs more than all the rest of sending a packet.
 */
export class FrameWriter {
  readonly #codec: Codec;
  #slab: Buffer = Buffer.allocUnsafeSlow(SLAB_BYTES);
  #used: number = 0;

  constructor(codec: Codec) {
    this.#codec = codec;
  }

  /** Returns the length of the message. */
  write(stream: Duplex, message: Message, done?: () => void): number {
    const length = this.#codec.encodedLength(message);
    const headerBytes = length < 126 ? 2 : length < 2 ** 16 ? 4 : 10;
    const size = headerBytes + length;
    // A socket that is backed up gets bytes of its own, so that it pins one slab at most.
    const onSlab = size <= SLAB_BYTES && stream instanceof NetSocket && stream.writableLength === 0;
    if (onSlab && this.#used + size > SLAB_BYTES) {
      this.#slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
      this.#used = 0;
    }
    const frame = onSlab
      ? this.#slab.subarray(this.#used, this.#used + size)
      : Buffer.allocUnsafeSlow(size);

    frame[0] = FINAL_BINARY_FRAME;
    frame[1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
    if (headerBytes === 4) frame.writeUInt16BE(length, 2);
    if (headerBytes === 10) frame.writeBigUInt64BE(BigInt(length), 2);
    this.#codec.encodeInto(message, frame, headerBytes);

    stream.write(frame, done);
    // The bytes can be used again only if the operating system took them all during the call.
    if (onSlab && stream.writableLength > 0) this.#used += size;
    return length;
  }
}
