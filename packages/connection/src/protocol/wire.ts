import type { BitReader, BitWriter, Codec, Message } from "@rask/protocol-codec";
import { blameInput, blameInputOfPart, isBadInput } from "./bad-input.ts";
import {
  type Capabilities,
  type Control,
  type Layout,
  MAX_PACKET_BYTES,
  PACKET,
  type Payload,
  type ValueOf,
} from "./messages.ts";

export type Extension = Extract<Message, { opcode: 255 }>;

type LaidOut = Pick<Control, "layout">;

/** A codec that leaves less makes packets larger, and not emptier. */
export const MIN_PACKET_ROOM = 300;

const CAPABILITIES = [{ name: "text", value: "bytes" }] as const;

/** Makes and reads extension messages with the parts that a server or client was given. */
export class Wire {
  readonly codec: Codec;
  readonly Reader: typeof BitReader;
  /** For the packet being built. Packets are built one at a time, so all links share it. */
  readonly writer: BitWriter;
  readonly #Writer: typeof BitWriter;
  #packetRoom: number = 0;
  #scratch: Uint8Array = new Uint8Array(0);

  constructor(codec: Codec, Reader: typeof BitReader, Writer: typeof BitWriter) {
    this.codec = codec;
    this.Reader = Reader;
    this.#Writer = Writer;
    this.writer = new Writer();
  }

  decode(bytes: Uint8Array): Message {
    try {
      return this.codec.decode(bytes);
    } catch (error) {
      throw blameInputOfPart(error, "codec");
    }
  }

  /** The length up to which all payloads fit a packet. A codec may add more to some than to others. */
  get packetRoom(): number {
    if (this.#packetRoom > 0) return this.#packetRoom;
    const sample = new Uint8Array(MAX_PACKET_BYTES).map((_, at) => at);
    let room = MIN_PACKET_ROOM;
    for (; room < MAX_PACKET_BYTES; room++) {
      const payload = sample.subarray(0, room + 1);
      if (this.codec.encodedLength({ opcode: 255, extOpcode: PACKET, payload }) > MAX_PACKET_BYTES)
        break;
    }
    return (this.#packetRoom = room);
  }

  pack<C extends Control>(control: C, value: Payload<C>): Extension {
    return { opcode: 255, extOpcode: control.extOpcode, payload: this.bytesOf(control, value) };
  }

  /** The fields, and then these bytes. The payload is valid until the next call. */
  packBefore<C extends Control>(control: C, value: Payload<C>, rest: Uint8Array): Extension {
    const head = this.pack(control, value);
    const length = head.payload.length + rest.length;
    if (length > this.#scratch.length) this.#scratch = new Uint8Array(2 * length);
    this.#scratch.set(head.payload);
    this.#scratch.set(rest, head.payload.length);
    return { ...head, payload: this.#scratch.subarray(0, length) };
  }

  bytesOf<C extends LaidOut>({ layout }: C, value: Payload<C>): Uint8Array {
    const writer = new this.#Writer();
    write(writer, layout, value);
    return writer.finish();
  }

  /** The value of a capability, unless it is missing or malformed. */
  capability<C extends LaidOut & { name: string }>(
    all: Capabilities,
    one: C,
  ): Payload<C> | undefined {
    const bytes = all.get(one.name);
    try {
      return bytes && this.unpack(one, bytes)[0];
    } catch (error) {
      if (isBadInput(error)) return undefined;
      throw error;
    }
  }

  /** Returns the fields and the bytes after them, where a later version may add fields. */
  unpack<C extends LaidOut>(control: C, payload: Uint8Array): [Payload<C>, Uint8Array] {
    const reader = new this.Reader(payload);
    try {
      const value = read(reader, control.layout) as Payload<C>;
      return [value, payload.subarray(payload.length - reader.bitsLeft / 8)];
    } catch (error) {
      throw blameInput(error);
    }
  }
}

function write(writer: BitWriter, layout: Layout, value: unknown): void {
  if (layout === "capabilities") {
    const list = Array.from((value ?? []) as Capabilities, ([name, value]) => ({ name, value }));
    if (list.length > 0) write(writer, CAPABILITIES, list);
  } else if (typeof layout === "string") {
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
  if (layout === "capabilities") return readCapabilities(reader);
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

/** They end a message, where the first protocol has nothing and allows any bytes. */
function readCapabilities(reader: BitReader): Capabilities {
  try {
    const list = reader.bitsLeft > 0 ? read(reader, CAPABILITIES) : [];
    return new Map((list as ValueOf<typeof CAPABILITIES>).map(({ name, value }) => [name, value]));
  } catch (error) {
    if (isBadInput(error)) return new Map();
    throw error;
  }
}
