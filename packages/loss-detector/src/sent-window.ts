import type { Context } from "./context.ts";
import type { PeerStats } from "./detector.ts";
import { LossDetectorError } from "./error.ts";
import { ACK_OFFSET, acknowledges, MASK_OFFSET, read16, read32, write16 } from "./header.ts";
import { PacketRing } from "./packet-ring.ts";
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
  readonly #peerId: number;
  readonly #context: Context;
  readonly #verdicts: Verdicts<Data>;
  readonly #waiting = new PacketRing<Data>();
  #roundTrip: RoundTrip;

  // Packet numbers. 0 is before the first, so the all-zero header acknowledges nothing.
  #newestSent = 0;
  #newestTracked = 0;
  #newestAcked = 0;
  #newestOnOldPath = 0;
  #newestAtBackoff = 0;
  /** One packet that timed out. If it arrives after all, it shows how long the path has become. */
  #overdue: [number: number, sentMs: number] | undefined;

  #acked = 0;
  #lost = 0;
  /** The losses of late, and the count of verdicts from which on they are weighed. */
  #recentLost = 0;
  #recentFrom = 0;

  constructor(context: Context, verdicts: Verdicts<Data>, peerId: number) {
    this.#peerId = peerId;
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
    return this.#waiting.length >= this.#context.ackWindow;
  }

  track(sequence: number, data: Data): boolean {
    const newest = this.#newestSent;
    const number = newest + lead(sequence, newest);
    if ((number & SEQUENCE_MASK) !== sequence || number > newest || number <= this.#newestTracked) {
      throw invalidSequence(sequence);
    }
    if (this.isFull() || !this.canReach(0)) return false;

    const waiting = this.#waiting;
    const at = waiting.push();
    waiting.numbers[at] = this.#newestTracked = number;
    waiting.sentMs[at] = this.#context.nowMs;
    waiting.data[at] = data;
    if (waiting.length === 1) this.#watch();
    return true;
  }

  /** Takes in the acknowledgement of the peer's newest header, and reports what has arrived. */
  settle(bytes: Uint8Array, offset: number, afterGap: boolean): void {
    const newest = this.#newestSent;
    const ack = numberUpTo(newest, read16(bytes, offset + ACK_OFFSET));
    // A sequence that was never sent comes out as a number from the lap before.
    if (ack < this.#newestAcked || newest - this.#newestAcked > MAX_CERTAIN_SPAN) return;
    this.#newestAcked = ack;

    const waiting = this.#waiting;
    const { acked, handler } = this.#verdicts;
    const isOldest = waiting.length > 0 && waiting.numbers[waiting.head] === ack;
    if (!isOldest || this.#overdue || acked.length > 0) {
      return this.#settleByMask(ack, read32(bytes, offset + MASK_OFFSET), afterGap);
    }
    // On a healthy link a header settles just the oldest packet, which needs no mask and no queue.
    if (ack > this.#newestOnOldPath)
      this.#roundTrip.measure(waiting.sentMs, waiting.head, afterGap);
    const data = waiting.shift();
    this.#acked++;
    if (waiting.length > 0) this.#watch();
    handler.onPacketAcked?.(this.#peerId, data, ack & SEQUENCE_MASK);
  }

  /** When the oldest packet times out: Infinity if none waits, NaN without a clock. */
  deadlineMs(): number {
    const { length, sentMs, head } = this.#waiting;
    return length > 0 ? sentMs[head]! + this.#roundTrip.timeoutMs : Infinity;
  }

  expire(): void {
    const waiting = this.#waiting;
    let newest = 0;
    while (this.deadlineMs() <= this.#context.nowMs) {
      newest = waiting.numbers[waiting.head]!;
      if (newest > this.#newestOnOldPath) this.#overdue ??= [newest, waiting.sentMs[waiting.head]!];
      this.#judgeOldest(true);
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
    this.#waiting.sentMs.fill(nowMs);
  }

  resetRoundTrip(): void {
    this.#roundTrip = new RoundTrip(this.#context);
    this.#newestOnOldPath = this.#newestSent;
    this.#overdue = undefined;
    this.#watch();
  }

  abandon(): void {
    while (this.#waiting.length > 0) this.#judgeOldest(true);
  }

  stats(): PeerStats {
    const { smoothedMs, deviationMs } = this.#roundTrip;
    const recent = this.#fadeLosses();
    return {
      roundTripMs: smoothedMs >= 0 ? smoothedMs : undefined,
      jitterMs: smoothedMs >= 0 ? deviationMs : undefined,
      lossRate: this.#recentLost / (recent || 1),
      inFlight: this.#waiting.length,
      acked: this.#acked,
      lost: this.#lost,
    };
  }

  #settleByMask(ack: number, mask: number, afterGap: boolean): void {
    const waiting = this.#waiting;
    const overdue = this.#overdue;
    // The time at which the newest packet that arrived was sent.
    let times: number[] | undefined;
    let timeAt = 1;
    if (overdue && overdue[0] <= ack) {
      if (acknowledges(mask, ack - overdue[0])) times = overdue;
      this.#overdue = undefined;
    }
    for (let kept = 0; kept < waiting.length;) {
      const number = waiting.numbers[(waiting.head + kept) & waiting.wrap]!;
      if (number > ack) break;
      const arrived = acknowledges(mask, ack - number);
      if (arrived || ack - number > this.#context.reorderTolerance) {
        waiting.bringForward(kept);
        if (arrived && number > this.#newestOnOldPath) {
          times = waiting.sentMs;
          timeAt = waiting.head;
        }
        this.#judgeOldest(!arrived);
      } else {
        kept++;
      }
    }
    if (times) this.#roundTrip.measure(times, timeAt, afterGap);
    this.#watch();
    this.#verdicts.acked.report(this.#verdicts.handler, "onPacketAcked");
  }

  /** Called whenever the deadline may have come nearer. */
  #watch(): void {
    const { length, sentMs, head } = this.#waiting;
    const deadlineMs = sentMs[head]! + this.#roundTrip.timeoutMs;
    if (length > 0 && deadlineMs < this.#context.quietUntilMs)
      this.#context.quietUntilMs = deadlineMs;
  }

  #judgeOldest(lost: boolean): void {
    const waiting = this.#waiting;
    const sequence = waiting.numbers[waiting.head]! & SEQUENCE_MASK;
    (lost ? this.#verdicts.lost : this.#verdicts.acked).push(
      this.#peerId,
      waiting.shift(),
      sequence,
    );
    if (lost) {
      this.#fadeLosses();
      this.#lost++;
      this.#recentLost++;
    } else {
      this.#acked++;
    }
  }

  /** Halves the recent losses for each 128 verdicts beyond 256, and returns the verdicts left. */
  #fadeLosses(): number {
    const recent = this.#acked + this.#lost - this.#recentFrom;
    const halvings = Math.max(0, Math.floor(recent / 128) - 1);
    this.#recentLost = Math.floor(this.#recentLost / 2 ** halvings);
    this.#recentFrom += 128 * halvings;
    return recent - 128 * halvings;
  }
}

function invalidSequence(sequence: number): LossDetectorError {
  return new LossDetectorError(
    "INVALID_SEQUENCE",
    `Sequence ${sequence} was not issued, or is not newer than the last one enqueued`,
  );
}
