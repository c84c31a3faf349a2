import { Socket as NetSocket } from "node:net";
import type { Duplex } from "node:stream";
import type { Codec, Message } from "@rask/protocol-codec";

const SLAB_BYTES = 64 * 1024;
const FINAL_BINARY_FRAME = 0x82;

interface Write {
  readonly stream: Duplex;
  readonly start: number;
  end: number;
  done: (() => void) | undefined;
}

/**
 * Encodes messages behind their WebSocket headers, and writes them at the end of the turn. Building
 * all of a tick's packets before the first system call keeps the processor's caches warm, and a
 * client's packets share one write. `ws` would make two corked writes for each.
 */
export class FrameWriter {
  readonly #codec: Codec;
  #slab: Buffer = Buffer.allocUnsafeSlow(SLAB_BYTES);
  /** Sockets may still hold the slab's bytes before `#held`. Those up to `#used` wait for `flush`. */
  #held: number = 0;
  #used: number = 0;
  #writes: Write[] = [];

  constructor(codec: Codec) {
    this.#codec = codec;
  }

  /** Returns the length of the message. */
  write(stream: Duplex, message: Message, done?: () => void): number {
    const length = this.#codec.encodedLength(message);
    const headerBytes = length < 126 ? 2 : length < 2 ** 16 ? 4 : 10;
    this.#makeRoom(headerBytes + length);
    const slab = this.#slab;
    const start = this.#used;
    slab[start] = FINAL_BINARY_FRAME;
    slab[start + 1] = headerBytes === 2 ? length : headerBytes === 4 ? 126 : 127;
    if (headerBytes === 4) slab.writeUInt16BE(length, start + 2);
    if (headerBytes === 10) slab.writeBigUInt64BE(BigInt(length), start + 2);
    this.#codec.encodeInto(message, slab, start + headerBytes);
    const end = (this.#used = start + headerBytes + length);

    const last = this.#writes.at(-1);
    if (!last) queueMicrotask(this.flush);
    if (last?.stream === stream && !last.done) Object.assign(last, { end, done });
    else this.#writes.push({ stream, start, end, done });
    return length;
  }

  /** Must also be called before `ws` writes a message or a close to one of the same streams. */
  readonly flush = (): void => {
    const slab = this.#slab;
    const writes = this.#writes;
    if (writes.length === 0) return;
    this.#writes = [];
    for (const { stream, start, end, done } of writes) {
      const frames = slab.subarray(start, end);
      // A socket that is backed up gets bytes of its own, so that it pins one slab at most.
      if (stream instanceof NetSocket && stream.writableLength === 0) {
        stream.write(frames, done);
        // The bytes can be used again only if the operating system took them all during the call.
        if (stream.writableLength > 0) this.#held = end;
      } else {
        stream.write(new Uint8Array(frames), done);
      }
    }
    this.#used = this.#held;
  };

  #makeRoom(bytes: number): void {
    if (this.#used + bytes <= this.#slab.length) return;
    this.flush();
    if (this.#used + bytes <= this.#slab.length) return;
    this.#slab = Buffer.allocUnsafeSlow(Math.max(SLAB_BYTES, bytes));
    this.#held = this.#used = 0;
  }
}
