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
import { PingWindow } from "./ping-window.ts";
import type { PlainMessages } from "./plain-messages.ts";

const PUSHED_TYPES: readonly number[] = [TYPES.texture, TYPES.character, TYPES.sound];
/** Pings go between the parts, so a client on a slow link shows life during a long download. */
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
  readonly #window: PingWindow = new PingWindow((data) => {
    this.#connection.meter.expectAnswers(1);
    this.#connection.socket.frames!.ping(data);
  });
  #pushing: boolean = false;
  /** Goes on with the download, which waits for a pong or for `#heldUntil`. */
  #waiting: (() => void) | undefined;
  #heldUntil: number = -Infinity;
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
    this.#stopListening = parts.resources.onChange((resource, removed) => {
      connection.meter.downloads.offered(removed ? 0 : resource.data.length);
      this.#resourceChanged(resource, removed);
    });
  }

  flush(nowMs: number, withData: boolean): void {
    const { silenceMs } = this.#parts.settings.limits;
    if (nowMs - this.#heardAt > silenceMs && this.#pings >= PROBES_BEFORE_BLAME) {
      throw new RaskError("TIMEOUT", `No ping was answered within silenceMs (${silenceMs}).`);
    }
    if (nowMs - this.#pingedAt >= Math.min(PING_MS, silenceMs / 4)) {
      this.#pingedAt = nowMs;
      this.#pings++;
      this.#window.ping(nowMs);
      // The view only decides what this client may see. Nothing is sent from its queue.
      this.#seat.view.sweep();
    }
    this.#waiting?.();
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
    this.#seat.own!.receiveFields(plainStateOf(message));
  }

  pong(data: Uint8Array, nowMs: number): void {
    this.#heardAt = nowMs;
    this.#pings = 0;
    this.#window.pong(data, nowMs);
    this.#waiting?.();
  }

  ended(error: RaskError): void {
    this.#seat.fail(error);
  }

  #showOther(): void {
    const seat = this.#seat;
    const [first, second] = seat.room.players.keys();
    const record = seat.room.seats.get((first === seat.id ? second : first) ?? 0)?.own?.record;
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
    const nowMs = this.#parts.clock.now();
    const mayGo = nowMs >= this.#heldUntil && this.#window.admit(part.length, nowMs);
    this.#waiting = mayGo ? undefined : () => this.#pushFrom(message, offset);
    if (!mayGo) return;
    const connection = this.#connection;
    this.#heldUntil = nowMs + connection.meter.downloads.sent(part.length, false, nowMs);
    const goOn = connection.guarded(() => (last ? this.#pushNext() : this.#pushFrom(message, end)));
    connection.socket.frames!.sendPart(part, last, goOn);
  }
}
