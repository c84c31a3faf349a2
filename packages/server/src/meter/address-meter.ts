import { Allowance } from "./allowance.ts";
import type { MeterParts } from "./meter-parts.ts";
import { BRIEF_MS, BURST_SECONDS, RESUME_GRACE_MS } from "./tariff.ts";

export interface KeptSeat {
  /** How long it had been taken when its player went away. */
  readonly playedMs: number;
  readonly awaySince: number;
  readonly giveUp: () => void;
}

/** What all clients of one address share. They may be one program, or a school. */
export class AddressMeter {
  readonly address: string;
  readonly handshakes: Allowance;
  /** Apart from the other handshakes, so that a busy lobby delays no join. */
  readonly listings: Allowance;
  readonly downloads: Allowance;
  readonly kept: Set<KeptSeat> = new Set();
  connections: number = 0;
  /** With those that are kept. */
  seats: number = 0;
  readonly #maxKept: number;

  constructor({ limits }: MeterParts, address: string, nowMs: number) {
    this.address = address;
    this.handshakes = new Allowance(limits.handshakesPerSecond, BURST_SECONDS.handshakes, nowMs);
    this.listings = new Allowance(limits.handshakesPerSecond, BURST_SECONDS.handshakes, nowMs);
    this.downloads = new Allowance(limits.downloadBytesPerSecond, BURST_SECONDS.downloads, nowMs);
    this.#maxKept = limits.maxKeptSeatsPerAddress;
  }

  /** Each player who is present allows one more, since many players always have some away. */
  get keepsTooMany(): boolean {
    return this.kept.size >= this.#maxKept + this.seats - this.kept.size;
  }

  /**
   * Gives up the kept seat that was played the least, so that a client which keeps dropping its
   * sockets loses its own seats and not those of its neighbours.
   */
  giveUpOneSeat(nowMs: number): void {
    let least: KeptSeat | undefined;
    for (const seat of this.kept) {
      const mayBeResuming = seat.playedMs >= BRIEF_MS && nowMs - seat.awaySince < RESUME_GRACE_MS;
      if (!mayBeResuming && seat.playedMs < (least?.playedMs ?? Infinity)) least = seat;
    }
    least?.giveUp();
  }

  /** A new meter would be the same. */
  isIdle(nowMs: number): boolean {
    if (this.connections + this.seats > 0) return false;
    return [this.handshakes, this.listings, this.downloads].every((each) => each.isFull(nowMs));
  }
}
