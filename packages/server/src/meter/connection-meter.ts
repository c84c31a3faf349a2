import { TokenBucket } from "@rask/connection/internal-server";
import type { AddressMeter } from "./address-meter.ts";
import type { Allowance } from "./allowance.ts";
import { DownloadMeter } from "./download-meter.ts";
import type { MeterParts } from "./meter-parts.ts";
import { type SeatLedger, SeatMeter } from "./seat-meter.ts";
import {
  BRIEF_MS,
  FREE_CONTROL_BYTES,
  HANDSHAKE_COSTS,
  MAX_FREE_ANSWERS,
  overLimit,
  REQUEST_BYTES_FOR_EACH_RESOURCE,
} from "./tariff.ts";

/** What one socket makes the server do. What can wait gets a time in ms, and the rest throws. */
export class ConnectionMeter {
  readonly downloads: DownloadMeter;
  readonly #parts: MeterParts;
  readonly #ledger: SeatLedger;
  readonly #address: AddressMeter;
  readonly #messages: TokenBucket;
  readonly #controlBytes: TokenBucket;
  #freeAnswers: number = 0;
  /** What the address pays if the connection ends before `#briefUntil`. */
  #briefCost: number = 0;
  #briefUntil: number = -Infinity;

  constructor(parts: MeterParts, ledger: SeatLedger, address: AddressMeter) {
    const { limits, clock } = parts;
    const nowMs = clock.now();
    this.downloads = new DownloadMeter(parts, address.downloads, nowMs);
    this.#parts = parts;
    this.#ledger = ledger;
    this.#address = address;
    this.#messages = new TokenBucket(limits.messagesPerSecond, limits.messageBurst, nowMs);
    this.#controlBytes = new TokenBucket(
      limits.controlBytesPerSecond,
      Math.max(limits.controlBytesPerSecond, 4 * limits.maxMessageBytes),
      nowMs,
    );
    address.connections++;
  }

  /** The server has sent things that the client must answer. */
  expectAnswers(count: number): void {
    // Small resources can all be under way at once, and each is answered.
    const most = MAX_FREE_ANSWERS + this.#parts.resources.size;
    this.#freeAnswers = Math.min(most, this.#freeAnswers + count);
  }

  /** A message, a ping or a pong has come, on either lane. */
  message(isAnswer: boolean, nowMs: number): void {
    if (isAnswer && this.#freeAnswers > 0) {
      this.#freeAnswers--;
    } else if (!this.#messages.take(nowMs)) {
      throw overLimit(
        "RATE_LIMITED",
        "The client sent more than",
        this.#parts.limits,
        "messagesPerSecond",
      );
    }
  }

  /** A message that is no packet is about to be read. Its sender would not repeat it. */
  control(bytes: number, nowMs: number): void {
    if (bytes <= FREE_CONTROL_BYTES) return;
    const { limits, resources } = this.#parts;
    const left = (this.#controlBytes.tokens = this.#controlBytes.fill(nowMs) - bytes);
    if (left + resources.size * REQUEST_BYTES_FOR_EACH_RESOURCE >= 0) return;
    throw overLimit("RATE_LIMITED", "The client sent more than", limits, "controlBytesPerSecond");
  }

  joinWaitMs(): number {
    return this.#waitMs(this.#address.handshakes, "handshakesPerSecond");
  }

  listingWaitMs(): number {
    return this.#waitMs(this.#address.listings, "handshakesPerSecond");
  }

  /** For a dropped connection the seat alone pays, so no neighbour can keep a player from its game. */
  resumeWaitMs(seat: SeatMeter | undefined, isReload: boolean): number {
    const ofSeat = seat ? this.#waitMs(seat.resumes, "resumesPerSecond") : 0;
    return seat && !isReload ? ofSeat : Math.max(ofSeat, this.joinWaitMs());
  }

  listed(bytes: number): void {
    const cost = bytes * HANDSHAKE_COSTS.forEachListedByte;
    this.#address.listings.charge(cost, this.#parts.clock.now());
  }

  /** Throws if there is no room for one more seat. */
  checkSeats(): void {
    const { limits } = this.#parts;
    if (this.#ledger.seats >= limits.maxConnections) {
      throw overLimit("SERVER_FULL", "The server is at", limits, "maxConnections");
    }
    if (this.#address.seats >= limits.maxSeatsPerAddress) {
      throw overLimit("SERVER_FULL", "This address is at", limits, "maxSeatsPerAddress");
    }
  }

  /** The meter for a seat that is about to be taken. Throws if there is no room for one. */
  newSeat(): SeatMeter {
    this.checkSeats();
    return new SeatMeter(this.#parts, this.#ledger, this.#address);
  }

  /** The client is about to be sent the manifest, and a whole room with so many entities. */
  entered(entities: number): void {
    const { clock, resources } = this.#parts;
    const { briefVisit, briefVisitForEachEntityOrResource: each } = HANDSHAKE_COSTS;
    this.#briefCost = briefVisit + each * (entities + resources.size);
    this.#briefUntil = clock.now() + BRIEF_MS;
  }

  close(): void {
    const nowMs = this.#parts.clock.now();
    if (nowMs < this.#briefUntil) this.#address.handshakes.charge(this.#briefCost, nowMs);
    this.#address.connections--;
  }

  #waitMs(allowance: Allowance, limit: "handshakesPerSecond" | "resumesPerSecond"): number {
    const { limits, clock } = this.#parts;
    const nowMs = clock.now();
    // The other half of the time is left to `authenticate`.
    if (allowance.waitMsFor(HANDSHAKE_COSTS.begun, nowMs) > limits.handshakeMs / 2) {
      throw overLimit("TOO_MANY_HANDSHAKES", "The client comes more often than", limits, limit);
    }
    return allowance.spend(HANDSHAKE_COSTS.begun, nowMs);
  }
}
