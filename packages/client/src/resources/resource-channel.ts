import {
  CATALOG,
  CREDIT,
  DEFLATED,
  type Extension,
  MANIFEST,
  MAX_PACKET_BYTES,
  PIECE,
  REQUEST,
  type Wire,
} from "@rask/connection/internal-client";
import type { Socket } from "../net/socket.ts";
import { Credit } from "./credit.ts";
import type { Downloads } from "./downloads.ts";

/** The most that one entry of a request takes. */
const REQUEST_BYTES = 48;

/** The resource messages of one connection. */
export class ResourceChannel {
  readonly #downloads: Downloads;
  readonly #wire: Wire;
  readonly #socket: Socket;
  readonly #credit: Credit;
  #hasManifest: boolean = false;
  /** When the server, which owed nothing, was last asked for something. */
  #askedAtMs: number | undefined;
  /** More of the catalog is to come. */
  #isListing: boolean;

  constructor(downloads: Downloads, wire: Wire, socket: Socket) {
    this.#downloads = downloads;
    this.#wire = wire;
    this.#socket = socket;
    this.#credit = new Credit(socket.openedAtMs);
    this.#isListing = !downloads.isListed;
    downloads.transfers.askAllAgain();
  }

  get hasRequests(): boolean {
    return this.#downloads.transfers.hasRequests;
  }

  sendRequests(maxMessageBytes: number, nowMs: number): void {
    const { transfers } = this.#downloads;
    // A server without a catalog starts with no credit.
    if (this.#askedAtMs === undefined) this.#sendCredit();
    if (transfers.isIdle) this.#askedAtMs = nowMs;
    // The codec is taken to add the same share as to a packet.
    const roomBytes = (maxMessageBytes * this.#wire.packetRoom) / MAX_PACKET_BYTES;
    const requests = transfers.takeRequests(roomBytes / REQUEST_BYTES - 2);
    this.#socket.send(this.#wire.pack(REQUEST, requests));
  }

  /** Ignores a message that is not its own. */
  receive({ extOpcode, payload }: Extension, nowMs: number): void {
    const wire = this.#wire;
    const downloads = this.#downloads;
    if (extOpcode === PIECE.extOpcode || extOpcode === DEFLATED.extOpcode) {
      const [piece, bytes] = wire.unpack(extOpcode === PIECE.extOpcode ? PIECE : DEFLATED, payload);
      if (this.#credit.received(bytes.length, nowMs, this.#askedAtMs)) this.#sendCredit();
      const { id, offset, length } = { length: undefined, ...piece };
      downloads.transfers.addPiece(id, offset, bytes, length);
    } else if (extOpcode === CATALOG.extOpcode) {
      const [part] = wire.unpack(CATALOG, payload);
      // News of a change may go past the credit. Only the parts after it have waited for some.
      const wantedAtMs = this.#isListing ? -Infinity : undefined;
      if (this.#credit.received(payload.length, nowMs, wantedAtMs)) this.#sendCredit();
      this.#isListing = !part.isWhole;
      const change = downloads.manifest.takeCatalog(part);
      if (change) downloads.update(change);
      else downloads.moreFollows();
    } else if (extOpcode === MANIFEST.extOpcode) {
      const [message] = wire.unpack(MANIFEST, payload);
      downloads.update(downloads.manifest.takeManifest(message, !this.#hasManifest));
      this.#hasManifest = true;
    }
  }

  #sendCredit(): void {
    this.#socket.send(this.#wire.pack(CREDIT, this.#credit.total));
  }
}
