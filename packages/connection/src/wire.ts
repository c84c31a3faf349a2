import type { BitReader, BitWriter, Codec, Message } from "@rask/protocol-codec";
import type { Control, Layout, Payload } from "./messages.ts";

export type Extension = Extract<Message, { opcode: 255 }>;

/** Makes and reads extension messages with the parts that a server or client was given. */
export class Wire {
  readonly codec: Codec;
  readonly Reader: typeof BitReader;
  /** For the packet being built. Packets are built one at a time, so all links share it. */
  readonly writer: BitWriter;
  /** What the codec adds to a payload. */
  readonly overheadBytes: number;
  readonly #Writer: typeof BitWriter;

  constructor(codec: Codec, Reader: typeof BitReader, Writer: typeof BitWriter) {
    this.codec = codec;
    this.Reader = Reader;
    this.#Writer = Writer;
    this.writer = new Writer();
    const payload = new Uint8Array(8);
    this.overheadBytes = codec.encodedLength({ opcode: 255, extOpcode: 1, payload }) - 8;
  }

  pack<C extends Control>(control: C, value: Payload<C>): Extension {
    const writer = new this.#Writer();
    write(writer, control.layout, value);
    return { opcode: 255, extOpcode: control.extOpcode, payload: writer.finish() };
  }

  /** Returns the fields and the bytes after them, where a later version may add fields. */
  unpack<C extends Control>(control: C, payload: Uint8Array): [Payload<C>, Uint8Array] {
    const reader = new this.Reader(payload);
    const value = read(reader, control.layout) as Payload<C>;
    return [value, payload.subarray(payload.length - reader.bitsLeft / 8)];
  }
}

function write(writer: BitWriter, layout: Layout, value: unknown): void {
  if (typeof layout === "string") {
    writer[layout](value as never);
  } else if (Array.isArray(layout)) {
    writer.varUint((value as unknown[]).length);
    for (const item of value as unknown[]) write(writer, layout[0], item);
  } else {
    for (const [field, inner] of Object.entries(layout)) {
      write(writer, inner, (value as Record<string, unknown>)[field]);
    }
  }
}

function read(reader: BitReader, layout: Layout): unknown {
  if (typeof layout === "string") return reader[layout]();
  if (!Array.isArray(layout)) {
    return Object.fromEntries(
      Object.entries(layout).map(([field, inner]) => [field, read(reader, inner)]),
    );
  }
  // The list grows as items are read, so a count that lies runs into the end of the message.
  const items = [];
  for (let count = reader.varUint(); count > 0; count--) items.push(read(reader, layout[0]));
  return items;
}
