import { type Clock, RaskError } from "@rask/connection";
import { CREDIT, type Extension, PROBES_BEFORE_BLAME } from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import type { RoomFilter } from "../lobby/listings.ts";
import type { RoomWatchers, Watcher } from "../lobby/room-watchers.ts";
import type { SeatMeter } from "../meter/seat-meter.ts";
import type { Connection, Reader } from "../net/connection.ts";
import type { Settings } from "../settings.ts";

export interface WatchParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly watchers: RoomWatchers;
}

/** Serves a client of `watchRooms`. It counts as a seat, since it holds a socket as long. */
export class WatchSession implements Watcher, Reader {
  readonly #parts: WatchParts;
  readonly #connection: Connection;
  readonly #meter: SeatMeter;
  readonly #remove: () => void;
  /** The first list may be longer than a backlog. */
  readonly #firstBytes: number;
  #heardAt: number;
  #unanswered: number = 0;

  constructor(parts: WatchParts, connection: Connection, filter: RoomFilter) {
    this.#parts = parts;
    this.#connection = connection;
    this.#heardAt = parts.clock.now();
    this.#meter = connection.meter.newSeat();
    const [whole, remove] = parts.watchers.add(this, filter);
    this.#remove = remove;
    this.#firstBytes = whole.payload.length;
    this.#meter.open((error) => this.fail(error));
    connection.reader = this;
    connection.meter.listed(this.#firstBytes);
    this.send(whole);
  }

  send(message: Extension): void {
    const connection = this.#connection;
    const { silenceMs } = this.#parts.settings.limits;
    const isSilent = this.#parts.clock.now() - this.#heardAt > silenceMs;
    if (isSilent && this.#unanswered >= PROBES_BEFORE_BLAME) {
      return this.fail(new RaskError("TIMEOUT", `No answer within silenceMs (${silenceMs}).`));
    }
    this.#unanswered++;
    connection.meter.expectAnswers(1);
    connection.guarded(() => {
      connection.checkBacklog(this.#firstBytes);
      connection.socket.send(message);
    })();
  }

  fail(error: RaskError): void {
    this.#connection.fail(error);
  }

  receive(message: Message, _: boolean, nowMs: number): void {
    if (message.opcode !== 255) throw new RaskError("BAD_MESSAGE", "A watcher sends no state.");
    this.#heardAt = nowMs;
    this.#unanswered = 0;
  }

  isAnswer(message: Message): boolean {
    return message.opcode === 255 && message.extOpcode === CREDIT.extOpcode;
  }

  ended(): void {
    this.#remove();
    this.#meter.close();
  }
}
