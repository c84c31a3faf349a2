// All that a client can make the server do is counted in this folder. It has no I/O and no timers.
//
//   AddressMeter      handshakes, listings, seats and so rooms, kept seats, download bytes
//   ConnectionMeter   messages, pings and pongs, the bytes of requests and lane signals
//   DownloadMeter     pieces and manifests beyond what a client needs, and credit in splinters
//   SeatMeter         events, requests, inputs, what handlers queue, resumes, attempts at a lane
import { addressKey } from "./address-key.ts";
import { AddressMeter } from "./address-meter.ts";
import { AsyncScope } from "./async-scope.ts";
import { ConnectionMeter } from "./connection-meter.ts";
import { HandshakeCount } from "./handshake-count.ts";
import type { MeterParts } from "./meter-parts.ts";
import { type SeatLedger, SeatMeter } from "./seat-meter.ts";
import { overLimit, SPARE_SOCKETS } from "./tariff.ts";

const FIRST_SWEEP_SIZE = 256;

/** One server's meters. */
export class Meter {
  readonly #parts: MeterParts;
  readonly #ledger: SeatLedger = { seats: 0, bill: undefined, laterBill: new AsyncScope() };
  readonly #handshakes: HandshakeCount;
  readonly #addresses: Map<string, AddressMeter> = new Map();
  #sweepSize: number = FIRST_SWEEP_SIZE;

  constructor(parts: MeterParts) {
    this.#parts = parts;
    this.#handshakes = new HandshakeCount(parts.limits.maxHandshakesPerAddress);
  }

  /** How many addresses it remembers. */
  get addresses(): number {
    return this.#addresses.size;
  }

  connect(address: string): ConnectionMeter {
    return new ConnectionMeter(this.#parts, this.#ledger, this.#meterOf(addressKey(address)));
  }

  /** A seat from a save counts, but is never refused. `key` is the `address` of its former meter. */
  restoredSeat(key: string): SeatMeter {
    return new SeatMeter(this.#parts, this.#ledger, this.#meterOf(key));
  }

  /** Returns a function that ends the handshake. Throws if there are too many. */
  beginHandshake(address: string, openSockets: number): () => void {
    const { limits } = this.#parts;
    if (openSockets > limits.maxConnections + SPARE_SOCKETS) {
      throw overLimit("SERVER_FULL", "The server is at", limits, "maxConnections");
    }
    const end = this.#handshakes.begin(address);
    if (end) return end;
    throw overLimit("TOO_MANY_HANDSHAKES", "This address is at", limits, "maxHandshakesPerAddress");
  }

  #meterOf(key: string): AddressMeter {
    let meter = this.#addresses.get(key);
    if (!meter) {
      const nowMs = this.#parts.clock.now();
      if (this.#addresses.size >= this.#sweepSize) this.#sweep(nowMs);
      this.#addresses.set(key, (meter = new AddressMeter(this.#parts, key, nowMs)));
    }
    return meter;
  }

  /** An address outlives its clients until its debts are paid. */
  #sweep(nowMs: number): void {
    for (const [key, meter] of this.#addresses)
      if (meter.isIdle(nowMs)) this.#addresses.delete(key);
    this.#sweepSize = Math.max(FIRST_SWEEP_SIZE, 2 * this.#addresses.size);
  }
}
