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
  /** The resources that are asked for, by id, oldest request first. */
  readonly #wanted: Map<number, { readonly resource: Resource; offset: number }> = new Map();
  #credit: number = 0;
  #sentBytes: number = 0;

  constructor(context: Context, connection: Connection) {
    this.#context = context;
    this.#connection = connection;
    const entries = Array.from(context.resources, entryOf);
    this.#sendAlone(context.wire.pack(MANIFEST, { entries, removed: [] }));
  }

  changed(resource: Resource, removed: boolean): void {
    // A client does not ask again for the same bytes, as when only a resource's type has changed.
    const hash = this.#wanted.get(resource.id)?.resource.hash;
    if (removed || (hash && !isContent(resource, hash))) this.#wanted.delete(resource.id);
    const change = removed
      ? { entries: [], removed: [resource.id] }
      : { entries: [entryOf(resource)], removed: [] };
    this.#connection.socket.send(this.#context.wire.pack(MANIFEST, change));
  }

  /** A request for content that has since been replaced is ignored: the manifest will tell. */
  request(requests: Payload<typeof REQUEST>): void {
    for (const { id, hash, offset } of requests) {
      const resource = this.#context.resources.byId(id);
      if (!resource || !isContent(resource, hash)) continue;
      if (offset < resource.data.length) this.#wanted.set(id, { resource, offset });
    }
    this.#pump();
  }

  grant(credit: number): void {
    this.#credit = Math.max(this.#credit, credit);
    this.#pump();
  }

  #pump(): void {
    const [next] = this.#wanted.values();
    const allowed = Math.min(MAX_PIECE_BYTES, this.#credit - this.#sentBytes);
    if (!next || allowed <= 0 || this.bytesUnderWay > 0 || !this.#connection.isOpen) return;
    const { resource, offset } = next;
    const bytes = resource.data.subarray(offset, offset + allowed);
    next.offset += bytes.length;
    if (next.offset === resource.data.length) this.#wanted.delete(resource.id);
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

function isContent(resource: Resource, hash: Uint8Array): boolean {
  return Buffer.compare(resource.hash, hash) === 0;
}

function entryOf(resource: Resource): Payload<typeof MANIFEST>["entries"][number] {
  return { ...resource, size: resource.data.length };
}
