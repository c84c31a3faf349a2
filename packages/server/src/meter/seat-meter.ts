import type { RaskError } from "@rask/connection";
import { backlogCostOf, TokenBucket } from "@rask/connection/internal-server";
import type { AddressMeter, KeptSeat } from "./address-meter.ts";
import { Allowance } from "./allowance.ts";
import type { AsyncScope } from "./async-scope.ts";
import type { MeterParts } from "./meter-parts.ts";
import {
  BRIEF_MS,
  BURST_SECONDS,
  EVENT_COSTS,
  LANE_ATTEMPTS_PER_SECOND,
  overLimit,
  RESUME_GRACE_MS,
} from "./tariff.ts";

/** What all seats of a server share. */
export interface SeatLedger {
  seats: number;
  /** The work that is running on some player's account. */
  bill: Bill | undefined;
  /** The same, for the work that follows an `await`. */
  readonly laterBill: AsyncScope<Bill>;
}

interface Bill {
  readonly payer: SeatMeter;
  /** What it has queued for each listener, and the most of that. */
  bytes: Map<SeatMeter, number> | undefined;
  mostBytes: number;
}

const LOG_GAP_MS = 10_000;

/** What one player makes the server do. It outlives a connection, so a resume clears no debt. */
export class SeatMeter {
  readonly resumes: Allowance;
  readonly #parts: MeterParts;
  readonly #ledger: SeatLedger;
  readonly #address: AddressMeter;
  readonly #events: Allowance;
  /**
   * Bytes of reliable events for any one other player. Without it, a client within its own limits
   * could fill the backlogs of all who hear its chat, and they would be the ones to be closed.
   */
  readonly #relay: TokenBucket;
  readonly #laneAttempts: Allowance;
  readonly #takenAt: number;
  /** Set while the seat counts. */
  #vacate: ((error: RaskError) => void) | undefined;
  #isReplacement: boolean = false;
  #kept: KeptSeat | undefined;
  #loggedAt: number = -Infinity;

  constructor(parts: MeterParts, ledger: SeatLedger, address: AddressMeter) {
    const { limits, clock } = parts;
    const nowMs = (this.#takenAt = clock.now());
    this.#parts = parts;
    this.#ledger = ledger;
    this.#address = address;
    this.resumes = new Allowance(limits.resumesPerSecond, BURST_SECONDS.resumes, nowMs);
    this.#events = new Allowance(limits.eventsPerSecond, BURST_SECONDS.events, nowMs);
    this.#laneAttempts = new Allowance(LANE_ATTEMPTS_PER_SECOND, 1, nowMs);
    this.#relay = new TokenBucket(
      limits.maxSendBytesPerSecond / 2,
      limits.maxBacklogBytes / 2,
      nowMs,
    );
    // Joining anew must not be a way to a full budget.
    this.#relay.tokens /= 4;
  }

  get address(): string {
    return this.#address.address;
  }

  /** The seat counts from now until `close`. */
  open(vacate: (error: RaskError) => void): void {
    this.#isReplacement = this.#address.keepsTooMany;
    this.#vacate = vacate;
    this.#ledger.seats++;
    this.#address.seats++;
  }

  /** After its player is admitted, a seat takes the place of a kept one if its address has too many. */
  replaceKeptSeat(): void {
    if (this.#isReplacement && this.#vacate) this.#address.giveUpOneSeat(this.#parts.clock.now());
  }

  /** Returns how long the seat is kept. */
  away(): number {
    const { limits, clock } = this.#parts;
    const awaySince = clock.now();
    const playedMs = awaySince - this.#takenAt;
    const giveUp = (): void =>
      this.#vacate?.(overLimit("SEAT_GONE", "The address is at", limits, "maxKeptSeatsPerAddress"));
    const isSurplus = playedMs < BRIEF_MS && this.#address.keepsTooMany;
    this.back();
    this.#address.kept.add((this.#kept = { playedMs, awaySince, giveUp }));
    return isSurplus ? Math.min(limits.resumeMs, RESUME_GRACE_MS) : limits.resumeMs;
  }

  back(): void {
    if (this.#kept) this.#address.kept.delete(this.#kept);
    this.#kept = undefined;
  }

  close(): void {
    if (!this.#vacate) return;
    this.back();
    this.#vacate = undefined;
    this.#ledger.seats--;
    this.#address.seats--;
  }

  /** While it is, the player's packets are left unread, and its client sends them again later. */
  isSlowed(nowMs: number): boolean {
    const isOverEvents = this.#events.fill(nowMs) < 0;
    if (!isOverEvents && this.#relay.fill(nowMs) >= 0) return false;
    if (nowMs - this.#loggedAt >= LOG_GAP_MS) {
      const limit = isOverEvents ? "eventsPerSecond" : "maxSendBytesPerSecond";
      const { address } = this.#address;
      this.#loggedAt = nowMs;
      this.#parts.logger.info({ code: "RATE_LIMITED", limit, address }, "Slowed a client.");
    }
    return true;
  }

  /** A packet with so many inputs and fragments was read. */
  read(items: number): void {
    this.#events.tokens -= items * EVENT_COSTS.item;
  }

  /** An event with parts was decoded. */
  unpacked(bytes: number): void {
    this.#events.tokens -= bytes * EVENT_COSTS.nestedByte;
  }

  /** Charges this player for so many events, and for all that `work` queues before it returns. */
  payFor(events: number, work: () => void): void {
    const ledger = this.#ledger;
    const outer = ledger.bill;
    const nowMs = this.#parts.clock.now();
    this.#events.spend(events * EVENT_COSTS.received, nowMs);
    this.#relay.fill(nowMs);
    ledger.bill = this.#newBill();
    try {
      work();
    } finally {
      ledger.bill = outer;
    }
  }

  /**
   * Charges this player for what `work` queues until its promise settles. Meanwhile the bytes that
   * asked for it are held as a deposit, or a flood would all be read before its first bill.
   */
  payUntilDone(bytes: number, work: () => unknown): unknown {
    const result = this.#ledger.laterBill.run(this.#newBill(), work);
    if (!(result instanceof Promise)) return result;
    this.#relay.tokens -= bytes;
    return result.finally(() => (this.#relay.tokens += bytes));
  }

  /** An event was queued for this player. */
  hears({ bytes, reliable }: { bytes: Uint8Array; reliable: boolean }): void {
    const bill = this.#ledger.bill ?? this.#ledger.laterBill.current;
    if (!bill) return;
    const { payer } = bill;
    payer.#events.tokens -= EVENT_COSTS.queued;
    // A full backlog drops an unreliable event, and the payer's own backlog harms no other.
    if (!reliable || payer === this) return;
    const heard = ((bill.bytes ??= new Map()).get(this) ?? 0) + backlogCostOf(bytes);
    bill.bytes.set(this, heard);
    if (heard <= bill.mostBytes) return;
    payer.#relay.tokens -= heard - bill.mostBytes;
    bill.mostBytes = heard;
  }

  mayOpenLane(nowMs: number): boolean {
    return this.#laneAttempts.take(nowMs);
  }

  #newBill(): Bill {
    return { payer: this, bytes: undefined, mostBytes: 0 };
  }
}
