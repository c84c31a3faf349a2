import { type LaneName, PROBES_BEFORE_BLAME, RaskError } from "@rask/connection/internal";
import type { Message } from "@rask/protocol-codec";
import type { PlayerState } from "@rask/replication";
import type { EntityRecord } from "@rask/replication/internal";
import type { Context } from "../context.ts";
import type { Connection, Reader } from "../net/connection.ts";
import { type Resource, TYPES } from "../resources/resource.ts";
import type { Seat } from "../rooms/seat.ts";
import type { Session } from "../rooms/session.ts";

const PUSHED_TYPES: readonly number[] = [TYPES.texture, TYPES.character, TYPES.sound];
/**
 * A ping follows so many bytes, so a client on a slow link shows life during a long download. One
 * after each small resource would be too many: `ws` hangs up on 60 that arrive together.
 */
const PART_BYTES = 16 * 1024;
const PING_MS = 2000;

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
  readonly #context: Context;
  readonly #connection: Connection;
  readonly #seat: Seat;
  readonly #unsent: Map<number, Resource> = new Map();
  #pushing: boolean = false;
  #bytesSincePing: number = 0;
  #shown: EntityRecord | undefined;
  #shownFrame: number = 0;
  #heardAt: number;
  #pingedAt: number;
  #pings: number = 0;

  constructor(context: Context, connection: Connection, seat: Seat) {
    this.#context = context;
    this.#connection = connection;
    this.#seat = seat;
    this.#heardAt = this.#pingedAt = context.clock.now();
    connection.reader = this;
    for (const resource of context.resources) this.resourceChanged(resource, false);
  }

  flush(nowMs: number, withData: boolean): void {
    const { silenceMs } = this.#context.limits;
    if (nowMs - this.#heardAt > silenceMs && this.#pings >= PROBES_BEFORE_BLAME) {
      throw new RaskError("TIMEOUT", `No ping was answered within silenceMs (${silenceMs}).`);
    }
    if (nowMs - this.#pingedAt >= Math.min(PING_MS, silenceMs / 4)) {
      this.#pingedAt = nowMs;
      this.#pings++;
      this.#ping();
      // The view only decides what this client may see. Nothing is sent from its queue.
      this.#seat.view.plan(0);
    }
    this.#connection.checkBacklog(this.#pushing ? PART_BYTES : 0);
    if (withData && !this.#pushing && this.#connection.socket.bufferedBytes === 0)
      this.#showOther();
  }

  resourceChanged(resource: Resource, removed: boolean): void {
    this.#unsent.delete(resource.id);
    if (!removed && PUSHED_TYPES.includes(resource.type)) this.#unsent.set(resource.id, resource);
    if (!this.#pushing) this.#pushNext();
  }

  close(error: RaskError): void {
    this.#connection.reader = undefined;
    this.#connection.fail(error);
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
    const [first, second] = seat.room.players.values();
    const record = (first === seat ? second : first)?.own.record;
    if (!record || seat.view.watches.get(record)?.phase !== "seen") return;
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
    this.#pushFrom(this.#context.plainMessages.of(resource), 0);
  }

  #pushFrom(message: Uint8Array, offset: number): void {
    const end = offset + PART_BYTES;
    const last = end >= message.length;
    const part = message.subarray(offset, end);
    this.#connection.socket.sendPart(part, last, () => {
      if ((this.#bytesSincePing += part.length) >= PART_BYTES) this.#ping();
      if (last) this.#pushNext();
      else this.#pushFrom(message, end);
    });
  }

  #ping(): void {
    this.#bytesSincePing = 0;
    this.#connection.expectAnswers(1);
    this.#connection.socket.ping();
  }
}
