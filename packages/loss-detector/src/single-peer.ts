import { type Context, createContext, setTime } from "./context.ts";
import type { PeerStats, TrackingOptions } from "./detector.ts";
import { checkFunction, LossDetectorError } from "./error.ts";
import { read16, read32, write32 } from "./header.ts";
import { ReceivedWindow } from "./received-window.ts";
import { SentWindow } from "./sent-window.ts";
import { type Verdicts, verdictsFor } from "./verdicts.ts";

export interface SinglePeerOptions<Tag> extends TrackingOptions {
  /** The time in milliseconds, such as `() => performance.now()`. */
  now(): number;
  /** Sends a packet that only acknowledges. */
  sendAck(packet: Uint8Array): void;
  /** Called only by `update`. */
  onLost(tag: Tag): void;
  /** Called by `unwrap`. */
  onAcked?(tag: Tag): void;
  /** The other end has started again, and may have forgotten what it acknowledged. */
  onRestart?(): void;
  /** Picks this end's run id, so it must differ from run to run. Default `Math.random`. */
  random?(): number;
}

// After the loss header: u32 id of the sender's run, u32 id of the run that the header
// acknowledges. Ids are even. Bit 0 of the first says that a payload follows, which may be empty.
const FROM_OFFSET = 8;
const TO_OFFSET = 12;
const PAYLOAD_OFFSET = 16;

const REMEMBERED_RUNS = 4;
/** An earlier run that sends this many packets in a row is alive, and a straggler displaced it. */
const PACKETS_TO_RETURN = 8;

/**
 * A loss detector for one peer that may restart. Each direction is a stream of its own, named by
 * the sender's run id, so the ends never have to agree on a moment to start afresh.
 */
export class SinglePeer<Tag> {
  readonly #options: SinglePeerOptions<Tag>;
  readonly #context: Context;
  readonly #verdicts: Verdicts<Tag>;
  readonly #runs = new Map<number, ReceivedWindow>();
  #sent!: SentWindow<Tag>;
  #received: ReceivedWindow | undefined;
  #id = 0;
  #remoteId = 0;
  #stragglers = 0;

  constructor(options: SinglePeerOptions<Tag>) {
    for (const name of ["now", "sendAck", "onLost"] as const) checkFunction(name, options?.[name]);
    this.#options = options;
    this.#context = createContext(options);
    this.#verdicts = verdictsFor({
      onPacketAcked: (_, tag) => options.onAcked?.(tag),
      onPacketLost: (_, tag) => options.onLost(tag),
    });
    this.#startRun();
  }

  /** Returns the packet to send. Its tag gets exactly one verdict. */
  wrap(payload: Uint8Array, tag: Tag): Uint8Array {
    this.#readClock();
    const packet = new Uint8Array(PAYLOAD_OFFSET + payload.length);
    packet.set(payload, PAYLOAD_OFFSET);
    // Checked first: a header that is never sent would take the acknowledgement with it.
    if (this.#sent.isFull()) {
      throw new LossDetectorError("WINDOW_FULL", "ackWindow packets already await a verdict");
    }
    const sequence = this.#writeHeader(packet, 1);
    this.#sent.track(sequence, tag);
    return packet;
  }

  /** A view of the payload. Undefined for an acknowledgement, a duplicate or a stale packet. */
  unwrap(packet: Uint8Array): Uint8Array | undefined {
    if (packet.length < PAYLOAD_OFFSET) return;
    this.#readClock();
    const from = read32(packet, FROM_OFFSET);
    const sequence = read16(packet, 0);
    const hasPayload = (from & 1) === 1;
    const { reorderTolerance } = this.#context;
    const ahead = this.#follow(from & ~1, sequence)?.accept(sequence, reorderTolerance, hasPayload);
    if (!ahead) return;

    if (ahead > 0 && read32(packet, TO_OFFSET) === this.#id) {
      this.#sent.settle(packet, 0, ahead > 1);
    }
    this.#answer();
    return hasPayload ? packet.subarray(PAYLOAD_OFFSET) : undefined;
  }

  /** Reports losses, and sends an acknowledgement if one is due. Call it often. */
  update(): void {
    this.#readClock();
    this.#sent.expire();
    this.#verdicts.lost.report(this.#verdicts.handler, "onPacketLost");
    this.#answer();
  }

  /** When `update` is next needed, on the clock of `now`. */
  nextTimeoutMs(): number | undefined {
    if (this.#verdicts.lost.length > 0) return this.#context.nowMs;
    const nextMs = Math.min(this.#sent.deadlineMs(), this.#received?.dueMs ?? Infinity);
    return nextMs < Infinity ? nextMs : undefined;
  }

  getStats(): PeerStats {
    return this.#sent.stats();
  }

  #readClock(): void {
    setTime(this.#context, this.#options.now());
  }

  #startRun(): void {
    this.#sent = new SentWindow(this.#context, this.#verdicts, 0);
    // Never 0, which stands for no run.
    this.#id = ((this.#options.random ?? Math.random)() * 2 ** 31) << 1 || 2;
  }

  #writeHeader(packet: Uint8Array, payloadBit: number): number {
    // After a long silence the sequence could not be trusted, but a new run's can.
    if (!this.#sent.canReach(1)) {
      this.#sent.abandon();
      this.#startRun();
    }
    write32(packet, FROM_OFFSET, this.#id | payloadBit);
    write32(packet, TO_OFFSET, this.#remoteId);
    this.#received?.answer(packet, 0);
    return this.#sent.issue(packet, 0);
  }

  #answer(): void {
    if (!this.#received?.needsAck()) return;
    const packet = new Uint8Array(PAYLOAD_OFFSET);
    this.#writeHeader(packet, 0);
    this.#options.sendAck(packet);
  }

  /** The window of the run that sent a packet, or undefined if that run is over. */
  #follow(id: number, sequence: number): ReceivedWindow | undefined {
    let window = this.#runs.get(id);
    if (!window) {
      // If it is this end that is new, the other may be anywhere in its sequence.
      const origin = 0xffff + sequence - this.#context.reorderTolerance;
      this.#runs.set(id, (window = new ReceivedWindow(this.#context, origin)));
      if (this.#runs.size > REMEMBERED_RUNS) this.#runs.delete(this.#runs.keys().next().value!);
    } else if (id !== this.#remoteId && ++this.#stragglers < PACKETS_TO_RETURN) {
      return;
    }
    const previous = this.#received;
    this.#stragglers = 0;
    this.#remoteId = id;
    this.#received = window;
    if (previous && previous !== window) this.#options.onRestart?.();
    return window;
  }
}
