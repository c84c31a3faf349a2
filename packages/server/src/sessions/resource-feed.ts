import { MANIFEST, type Payload, PIECE, type REQUEST } from "@rask/connection/internal";
import type { Context } from "../context.ts";
import type { Connection } from "../net/connection.ts";
import type { Resource } from "../resources/resource.ts";

/** A piece is what state can be stuck behind in the server, so it is small. */
const MAX_PIECE_BYTES = 32 * 1024;

/** Tells a native client what there is, and sends what it asks for as far as its credit goes. */
export class ResourceFeed {
  /** The bytes of the piece or manifest that the socket holds. */
  bytesUnderWay: number = 0;
  readonly #context: Context;
  readonly #connection: Connection;
  /** The next offset of each resource that is asked for, oldest request first. */
  readonly #wanted: Map<Resource, number> = new Map();
  #credit: number = 0;
  #sentBytes: number = 0;

  constructor(context: Context, connection: Connection) {
    this.#context = context;
    this.#connection = connection;
    const entries = Array.from(context.resources, entryOf);
    this.#sendAlone(context.wire.pack(MANIFEST, { entries, removed: [] }));
  }

  changed(resource: Resource, removed: boolean): void {
    for (const old of this.#wanted.keys()) if (old.id === resource.id) this.#wanted.delete(old);
    const change = removed
      ? { entries: [], removed: [resource.id] }
      : { entries: [entryOf(resource)], removed: [] };
    this.#connection.socket.send(this.#context.wire.pack(MANIFEST, change));
  }

  /** A request for content that has since been replaced is ignored: the manifest will tell. */
  request(requests: Payload<typeof REQUEST>): void {
    for (const { id, hash, offset } of requests) {
      const resource = this.#context.resources.byId(id);
      if (!resource || Buffer.compare(hash, resource.hash) !== 0) continue;
      if (offset < resource.data.length) this.#wanted.set(resource, offset);
    }
    this.#pump();
  }

  grant(credit: number): void {
    this.#credit = Math.max(this.#credit, credit);
    this.#pump();
  }

  #pump(): void {
    const [next] = this.#wanted;
    const allowed = Math.min(MAX_PIECE_BYTES, this.#credit - this.#sentBytes);
    if (!next || allowed <= 0 || this.bytesUnderWay > 0 || !this.#connection.isOpen) return;
    const [resource, offset] = next;
    const bytes = resource.data.subarray(offset, offset + allowed);
    if (offset + bytes.length < resource.data.length) this.#wanted.set(resource, offset + allowed);
    else this.#wanted.delete(resource);
    this.#sentBytes += bytes.length;
    this.#connection.expectAnswers(1);

    const head = this.#context.wire.pack(PIECE, { id: resource.id, offset });
    const payload = this.#context.scratch(head.payload.length + bytes.length);
    payload.set(head.payload);
    payload.set(bytes, head.payload.length);
    this.#sendAlone({ ...head, payload });
  }

  /** Nothing more is sent until this has left, so a client that does not read holds one piece. */
  #sendAlone(message: { opcode: 255; extOpcode: number; payload: Uint8Array }): void {
    this.bytesUnderWay = message.payload.length;
    this.#connection.socket.send(message, () => {
      this.bytesUnderWay = 0;
      this.#pump();
    });
  }
}

function entryOf(resource: Resource): Payload<typeof MANIFEST>["entries"][number] {
  return { ...resource, size: resource.data.length };
}
