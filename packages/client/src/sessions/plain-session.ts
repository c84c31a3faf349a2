import { type LaneName, RaskError } from "@rask/connection";
import type { Message } from "@rask/protocol-codec";
import { PLAYER_TYPE, SEAT_TYPE } from "@rask/replication/internal-client";
import type { Settings, Welcome } from "../net/settings.ts";
import type { Socket } from "../net/socket.ts";
import type { Bytes } from "../resources/resource.ts";
import type { SeatParts, Session } from "./session.ts";

const RATE = 30;
/** The plain protocol has no ids. This player is 0 and the other is 1. */
const OTHER = 1;
/** Nor does it say when the last resource has come: a first state or this much quiet means so. */
const QUIET_MS = 500;

/** What a plain server would say, if it could. */
export const PLAIN_WELCOME = {
  player: 0,
  secret: "",
  tick: 0,
  tickRate: RATE,
  sendRate: RATE,
  silenceMs: Infinity,
  resumeMs: 0,
  capabilities: new Map() as Welcome["capabilities"],
} as Welcome;

/** Speaks only opcodes 10, 11 and 128. */
export class PlainSession implements Session {
  readonly lane: LaneName = "websocket";
  readonly #settings: Settings;
  readonly #socket: Socket;
  readonly #seat: SeatParts;
  readonly #startedAt: number;
  #quietAt: number;
  #stateDueAt: number = 0;

  constructor(settings: Settings, socket: Socket, seat: SeatParts) {
    this.#settings = settings;
    this.#socket = socket;
    this.#seat = seat;
    this.#startedAt = settings.clock.now();
    this.#quietAt = this.#startedAt + QUIET_MS;
    seat.readiness.reached();
  }

  receive(message: Message, _: boolean, nowMs: number): void {
    const { downloads, room } = this.#seat;
    if (message.opcode === 10) {
      const { resourceId: id, resourceType: type, data } = message;
      this.#quietAt = nowMs + QUIET_MS;
      return downloads.add({ id, type, name: `${id}`, data: data as Bytes });
    }
    if (message.opcode !== 11 || !Number.isFinite(message.x + message.y)) {
      throw new RaskError("BAD_MESSAGE", "The server sent a message out of place.");
    }
    const updates = [SEAT_TYPE, PLAYER_TYPE].map((type) => {
      const shape = this.#settings.schema.types[type]!;
      const values = shape.store(type === SEAT_TYPE ? {} : message, false);
      return { id: OTHER, shape, whole: true, owner: OTHER, values };
    });
    const tick = ((nowMs - this.#startedAt) * RATE) / 1000;
    downloads.allListed();
    room.deliver({ tick, updates, input: undefined }, [], nowMs);
  }

  flush(nowMs: number): void {
    if (nowMs >= this.#quietAt) {
      this.#quietAt = Infinity;
      this.#seat.downloads.allListed();
    }
    if (nowMs >= this.#stateDueAt) this.drain(nowMs);
  }

  wakeAt(): number {
    return Math.min(this.#quietAt, this.#seat.outbox.stateUnsent ? this.#stateDueAt : Infinity);
  }

  drain(nowMs: number): boolean {
    const state = this.#seat.outbox.takeState();
    if (!state) return true;
    this.#stateDueAt = nowMs + 1000 / RATE;
    this.#socket.send({ opcode: 128, ...state });
    return true;
  }
}
