import { type Clock, type LaneName, RaskError } from "@rask/connection";
import { PROBES_BEFORE_BLAME } from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import type { PlayerState } from "@rask/replication";
import type { EntityRecord } from "@rask/replication/internal-server";
import type { Connection, Reader } from "../net/connection.ts";
import type { ResourceShelf } from "../resources/resource-store.ts";
import { type Resource, TYPES } from "../resources/resource.ts";
import type { Seat } from "../rooms/seat.ts";
import type { Session } from "../rooms/session.ts";
import type { Settings } from "../settings.ts";
import type { PlainMessages } from "./plain-messages.ts";

const PUSHED_TYPES: readonly number[] = [TYPES.texture, TYPES.character, TYPES.sound];
/**
 * A ping follows so many bytes, so a client on a slow link shows life during a long download. One
 * after each small resource would be too many: `ws` hangs up on 60 that arrive together.
 */
const PART_BYTES = 16 * 1024;
const PING_MS = 2000;

export interface PlainParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly resources: ResourceShelf;
  readonly messages: PlainMessages;
}

export function plainStateOf(message: Message): PlayerState {
  if (message.opcode !== 128) {
    throw new RaskError("BAD_MESSAGE", "A plain client may only send opcode 128.");
  }
  if (Number.isFinite(message.x) && Number.isFinite(message.y)) return message;
  throw new RaskError("BAD_MESSAGE", "A position must be finite.");
}

/** Serves a client that knows only opcodes 10, 11 and 128. */
export class PlainSession implements Session, Reader {
  readonly lane: LaneName = "websocket";
  readonly #parts: PlainParts;
  readonly #connection: Connection;
  readonly #seat: Seat;
  readonly #unsent: Map<number, Resource> = new Map();
  readonly #stopListening: () => void;
  #pushing: boolean = false;
  #bytesSincePing: number = 0;
  #shown: EntityRecord | undefined;
  #shownFrame: number = 0;
  #heardAt: number;
  #pingedAt: number;
  #pings: number = 0;

  constructor(parts: PlainParts, connection: Connection, seat: Seat) {
    this.#parts = parts;
    this.#connection = connection;
    this.#seat = seat;
    this.#heardAt = this.#pingedAt = parts.clock.now();
    connection.reader = this;
    for (const resource of parts.resources) this.#resourceChanged(resource, false);
    this.#stopListening = parts.resources.onChange((...change) => this.#resourceChanged(...change));
  }

  flush(nowMs: number, withData: boolean): void {
    const { silenceMs } = this.#parts.settings.limits;
    if (nowMs - this.#heardAt > silenceMs && this.#pings >= PROBES_BEFORE_BLAME) {
      throw new RaskError("TIMEOUT", `No ping was answered within silenceMs (${silenceMs}).`);
    }
    if (nowMs - this.#pingedAt >= Math.min(PING_MS, silenceMs / 4)) {
      this.#pingedAt = nowMs;
      this.#pings++;
      this.#ping();
      // The view only decides what this client may see. Nothing is sent from its queue.
      this.#seat.view.sweep();
    }
    this.#connection.checkBacklog(this.#pushing ? PART_BYTES : 0);
    if (withData && !this.#pushing && this.#connection.socket.bufferedBytes === 0)
      this.#showOther();
  }

  #resourceChanged(resource: Resource, removed: boolean): void {
    this.#unsent.delete(resource.id);
    if (!removed && PUSHED_TYPES.includes(resource.type)) this.#unsent.set(resource.id, resource);
    if (!this.#pushing) this.#pushNext();
  }

  close(error: RaskError): void {
    this.#connection.reader = undefined;
    this.#connection.fail(error);
    this.#stopListening();
  }

  receive(message: Message): void {
    this.#seat.own.receiveFields(plainStateOf(message));
  }

  pong(nowMs: number): void {
    this.#heardAt = nowMs;
    this.#pings = 0;
  }

  ended(error: RaskError): void {
    this.#seat.fail(error);
  }

  #showOther(): void {
    const seat = this.#seat;
    const [first, second] = seat.room.seats.values();
    const record = (first === seat ? second : first)?.own.record;
    if (!record || !seat.view.sees(record)) return;
    if (record === this.#shown && record.lastChangedIn === this.#shownFrame) return;
    this.#shown = record;
    this.#shownFrame = record.lastChangedIn;
    this.#connection.socket.send({ opcode: 11, ...(record.handle as unknown as PlayerState) });
  }

  #pushNext(): void {
    const [resource] = this.#unsent.values();
    this.#pushing = !!resource;
    if (!resource) return;
    this.#unsent.delete(resource.id);
    this.#pushFrom(this.#parts.messages.of(resource), 0);
  }

  #pushFrom(message: Uint8Array, offset: number): void {
    const end = offset + PART_BYTES;
    const last = end >= message.length;
    const part = message.subarray(offset, end);
    this.#connection.socket.frames!.sendPart(part, last, () => {
      if ((this.#bytesSincePing += part.length) >= PART_BYTES) this.#ping();
      if (last) this.#pushNext();
      else this.#pushFrom(message, end);
    });
  }

  #ping(): void {
    this.#bytesSincePing = 0;
    this.#connection.expectAnswers(1, this.#parts.resources.size);
    this.#connection.socket.frames!.ping();
  }
}
