import type { Clock } from "@rask/connection";
import {
  CATALOG,
  DEFLATED,
  type Extension,
  FIRST_CREDIT,
  type HELLO,
  type Payload,
  PIECE,
  type REQUEST,
  type Wire,
} from "@rask/connection/internal-server";
import type { Connection } from "../net/connection.ts";
import type { ResourceShelf } from "../resources/resource-store.ts";
import { type HashedBytes, type Resource, sameHash } from "../resources/resource.ts";
import { CatalogFeed, manifestOf } from "./manifest-feed.ts";
import { PieceSize } from "./piece-size.ts";

/** So much of one change is sent whatever the credit. */
const NEWS_BYTES = 4096;

export interface FeedParts {
  readonly resources: ResourceShelf;
  readonly wire: Wire;
  readonly clock: Clock;
}

interface Download {
  readonly source: HashedBytes;
  /** In the bytes that travel, which may be the compressed ones. */
  offset: number;
}

/** Tells a native client what there is, and sends what it asks for as far as its credit goes. */
export class ResourceFeed {
  /** The bytes of the piece or manifest that the socket holds. */
  bytesUnderWay: number = 0;
  readonly #parts: FeedParts;
  readonly #connection: Connection;
  readonly #catalog: CatalogFeed | undefined;
  readonly #inflates: boolean;
  /** By id, oldest request first. */
  readonly #wanted: Map<number, Download> = new Map();
  readonly #pieceSize: PieceSize = new PieceSize();
  readonly #stopListening: () => void;
  #credit: number = 0;
  #sentBytes: number = 0;
  #awaited: Promise<void> | undefined;
  /** Set while the meter holds the next piece back. */
  #cancelHold: (() => void) | undefined;

  constructor(parts: FeedParts, connection: Connection, hello: Payload<typeof HELLO>) {
    const { resources, wire } = parts;
    this.#parts = parts;
    this.#connection = connection;
    this.#stopListening = resources.onChange((...change) => this.#changed(...change));
    this.#inflates = hello.knows.includes(DEFLATED.extOpcode);
    if (hello.knows.includes(CATALOG.extOpcode)) {
      this.#catalog = new CatalogFeed(resources, wire, hello.capabilities);
      this.grant(FIRST_CREDIT);
    } else {
      const manifest = manifestOf(wire, resources, []);
      this.#pace(manifest.payload.length, false);
      this.#sendAlone(manifest);
    }
  }

  close(): void {
    this.#stopListening();
    this.#cancelHold?.();
  }

  #changed(resource: Resource, removed: boolean): void {
    const { id, data } = resource;
    this.#connection.meter.downloads.offered(removed ? 0 : data.length);
    // A client does not ask again for the same bytes, as when only a resource's type has changed.
    const hash = this.#wanted.get(id)?.source.hash;
    if (hash && !this.#sourceOf(id, hash)) this.#wanted.delete(id);
    if (this.#catalog) return this.#announce(this.#catalog);
    const { wire } = this.#parts;
    this.#connection.socket.send(manifestOf(wire, removed ? [] : [resource], removed ? [id] : []));
  }

  /** A request for content that has since been replaced is ignored: the manifest will tell. */
  request(requests: Payload<typeof REQUEST>): void {
    for (const { id, hash, offset } of requests) {
      const source = this.#sourceOf(id, hash);
      if (source) this.#wanted.set(id, { source, offset });
    }
    this.#pump();
  }

  grant(credit: number): void {
    this.#credit = Math.max(this.#credit, credit);
    this.#pump();
  }

  /** An event that follows may name the resource, so the client hears at once. */
  #announce(catalog: CatalogFeed): void {
    if (catalog.seemsWhole && catalog.hasNews) {
      const part = catalog.next(NEWS_BYTES);
      this.#count(part.payload.length);
      this.#connection.socket.send(part);
    }
    this.#pump();
  }

  #sourceOf(id: number, hash: Uint8Array): HashedBytes | undefined {
    const offer = this.#parts.resources.offerOf(id);
    return [offer?.resource, offer?.split?.rest].find((one) => one && sameHash(one.hash, hash));
  }

  #pump(): void {
    const credit = this.#credit - this.#sentBytes;
    if (credit <= 0 || this.bytesUnderWay > 0 || this.#cancelHold) return;
    const nowMs = this.#parts.clock.now();
    const allowed = Math.min(credit, this.#pieceSize.at(nowMs));
    if (this.#catalog?.hasNews) {
      const part = this.#catalog.next(allowed);
      this.#count(part.payload.length);
      this.#pace(part.payload.length, this.#catalog.hasNews && allowed === credit);
      return this.#sendAlone(part);
    }
    for (const [id, download] of this.#wanted) {
      const deflated = this.#deflated(download.source.data);
      if (deflated instanceof Promise) return this.#pumpAfter(deflated);
      const all = deflated ?? download.source.data;
      const { offset } = download;
      const bytes = all.subarray(offset, (download.offset += allowed));
      if (download.offset >= all.length) this.#wanted.delete(id);
      if (bytes.length === 0) continue;
      const fields = { id, offset, length: all.length };
      const piece = this.#parts.wire.packBefore(deflated ? DEFLATED : PIECE, fields, bytes);
      this.#count(bytes.length);
      this.#pace(bytes.length, download.offset < all.length && allowed === credit);
      return this.#sendAlone(piece);
    }
  }

  #deflated(data: Uint8Array): Uint8Array | undefined | Promise<void> {
    return this.#inflates ? this.#parts.resources.compressor.deflated(data) : undefined;
  }

  #pumpAfter(compressing: Promise<void>): void {
    if (compressing === this.#awaited) return;
    this.#awaited = compressing;
    this.#parts.clock.waitFor?.(compressing);
    void compressing.then(this.#connection.guarded(() => this.#pump()));
  }

  #count(bytes: number): void {
    this.#sentBytes += bytes;
    this.#pieceSize.sent(bytes);
    this.#connection.meter.expectAnswers(1);
  }

  #pace(bytes: number, isCutByCredit: boolean): void {
    const { clock } = this.#parts;
    const waitMs = this.#connection.meter.downloads.sent(bytes, isCutByCredit, clock.now());
    if (waitMs === 0) return;
    const release = this.#connection.guarded(() => {
      this.#cancelHold = undefined;
      this.#pump();
    });
    this.#cancelHold = clock.schedule(waitMs, release);
  }

  /** Nothing more is sent until this has left, so a client that does not read holds one piece. */
  #sendAlone(message: Extension): void {
    this.bytesUnderWay = message.payload.length;
    const left = this.#connection.guarded(() => {
      this.bytesUnderWay = 0;
      this.#pump();
    });
    this.#connection.socket.send(message, left);
  }
}
