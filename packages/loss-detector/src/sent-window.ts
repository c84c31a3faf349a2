import type { Context } from "./context.ts";
import type { PeerStats } from "./detector.ts";
import { LossDetectorError } from "./error.ts";
import { ACK_OFFSET, acknowledges, MASK_OFFSET, read16, read32, write16 } from "./header.ts";
import { type Packet, PacketQueue } from "./packet-queue.ts";
import { RoundTrip } from "./round-trip.ts";
import { lead, MAX_LEAD, numberUpTo, SEQUENCE_MASK } from "./sequence.ts";
import type { Verdicts } from "./verdicts.ts";

/**
 * The peer's newest packet lies between the newest that it acknowledged and the newest sent. Once
 * that span and a mask no longer fit 16 bits, a header could mean either of two packets, for good.
 */
const MAX_CERTAIN_SPAN = 65_500;

/** Our packets to one peer that still await a verdict. */
export class SentWindow<Data> {
  readonly #context: Context;
  readonly #verdicts: Verdicts<Data>;
  readonly #waiting = new PacketQueue<Data>();
  #roundTrip: RoundTrip;

  // Packet numbers. 0 is before the first, so the all-zero header acknowledges nothing.
  #newestSent = 0;
  #newestTracked = 0;
  #newestAcked = 0;
  #newestOnOldPath = 0;
  #newestAtBackoff = 0;
  /** One packet that timed out. If it arrives after all, it shows how long the path has become. */
  #overdue: { number: number; sentMs: number } | undefined;

  #inFlight = 0;
  #acked = 0;
  #lost = 0;
  #recent = 0;
  #recentLost = 0;

  constructor(context: Context, verdicts: Verdicts<Data>) {
    this.#context = context;
    this.#verdicts = verdicts;
    this.#roundTrip = new RoundTrip(context);
  }

  /** Fills in the sequence of the header at `offset`, and returns it. */
  issue(bytes: Uint8Array, offset: number): number {
    const sequence = ++this.#newestSent & SEQUENCE_MASK;
    write16(bytes, offset, sequence);
    return sequence;
  }

  /** Whether the peer would still take our newest packet for a new one, `more` packets on. */
  canReach(more: number): boolean {
    return this.#newestSent + more - this.#newestAcked <= MAX_LEAD;
  }

  isFull(): boolean {
    return this.#inFlight >= this.#context.ackWindow;
  }

  track(peerId: number, sequence: number, data: Data): boolean {
    const number = this.#newestSent + lead(sequence, this.#newestSent);
    if (
      (number & SEQUENCE_MASK) !== sequence ||
      number > this.#newestSent ||
      number <= this.#newestTracked
    ) {
      throw invalidSequence(sequence);
    }
    if (this.isFull() || !this.canReach(0)) return false;

    const packet = this.#verdicts.blank();
    packet.peerId = peerId;
    packet.number = this.#newestTracked = number;
    packet.sentMs = this.#context.nowMs;
    packet.data = data;
    this.#waiting.push(packet);
    if (this.#inFlight++ === 0) this.#watch();
    return true;
  }

  /** Takes in the acknowledgement of the peer's newest header. */
  settle(bytes: Uint8Array, offset: number, afterGap: boolean): void {
    const ack = numberUpTo(this.#newestSent, read16(bytes, offset + ACK_OFFSET));
    // A sequence that was never sent comes out as a number from the lap before.
    if (ack < this.#newestAcked || this.#newestSent - this.#newestAcked > MAX_CERTAIN_SPAN) return;
    this.#newestAcked = ack;

    const mask = read32(bytes, offset + MASK_OFFSET);
    const overdue = this.#overdue;
    let arrived: { sentMs: number } | undefined;
    if (overdue && overdue.number <= ack) {
      if (acknowledges(mask, ack - overdue.number)) arrived = overdue;
      this.#overdue = undefined;
    }
    let kept: Packet<Data> | undefined;
    let packet = this.#waiting.first;
    while (packet && packet.number <= ack) {
      const { next, number } = packet;
      if (acknowledges(mask, ack - number)) {
        if (number > this.#newestOnOldPath) arrived = packet;
        this.#judge(false, kept);
      } else if (ack - number > this.#context.reorderTolerance) {
        this.#judge(true, kept);
      } else {
        kept = packet;
      }
      packet = next;
    }
    if (arrived) this.#roundTrip.measure(arrived, afterGap);
    if (this.#inFlight) this.#watch();
  }

  /** When the oldest packet times out: Infinity if none waits, NaN without a clock. */
  deadlineMs(): number {
    const packet = this.#waiting.first;
    return packet ? packet.sentMs + this.#roundTrip.timeoutMs : Infinity;
  }

  expire(): void {
    let newest = 0;
    while (this.deadlineMs() <= this.#context.nowMs) {
      const packet = this.#waiting.first!;
      newest = packet.number;
      if (newest > this.#newestOnOldPath)
        this.#overdue ??= { number: newest, sentMs: packet.sentMs };
      this.#judge(true);
    }
    // Packets that were in flight together count as one timeout.
    if (newest > this.#newestAtBackoff) {
      this.#newestAtBackoff = this.#newestSent;
      this.#roundTrip.backOff();
    }
    this.#watch();
  }

  /** Dates the packets that were sent before there was a clock. */
  startClock(nowMs: number): void {
    for (let packet = this.#waiting.first; packet; packet = packet.next) packet.sentMs = nowMs;
  }

  resetRoundTrip(): void {
    this.#roundTrip = new RoundTrip(this.#context);
    this.#newestOnOldPath = this.#newestSent;
    this.#overdue = undefined;
    this.#watch();
  }

  abandon(): void {
    while (this.#inFlight) this.#judge(true);
  }

  stats(): PeerStats {
    const { smoothedMs, deviationMs } = this.#roundTrip;
    return {
      roundTripMs: smoothedMs >= 0 ? smoothedMs : undefined,
      jitterMs: smoothedMs >= 0 ? deviationMs : undefined,
      lossRate: this.#recentLost / (this.#recent || 1),
      inFlight: this.#inFlight,
      acked: this.#acked,
      lost: this.#lost,
    };
  }

  /** Called whenever the deadline may have come nearer. */
  #watch(): void {
    const packet = this.#waiting.first;
    if (!packet) return;
    const deadlineMs = packet.sentMs + this.#roundTrip.timeoutMs;
    if (deadlineMs < this.#context.quietUntilMs) this.#context.quietUntilMs = deadlineMs;
  }

  /** Gives the verdict on the packet that follows `previous`, or else on the oldest. */
  #judge(lost: boolean, previous?: Packet<Data>): void {
    (lost ? this.#verdicts.lost : this.#verdicts.acked).push(this.#waiting.take(previous)!);
    this.#inFlight--;
    if (lost) {
      this.#lost++;
      this.#recentLost++;
    } else {
      this.#acked++;
    }
    if (++this.#recent === 256) {
      this.#recent >>= 1;
      this.#recentLost >>= 1;
    }
  }
}

function invalidSequence(sequence: number): LossDetectorError {
  return new LossDetectorError(
    "INVALID_SEQUENCE",
    `Sequence ${sequence} was not issued, or is not newer than the last one enqueued`,
  );
}
