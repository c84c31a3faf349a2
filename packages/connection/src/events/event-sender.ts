import type { BitWriter } from "@rask/protocol-codec";
import { EventReceiver } from "./event-receiver.ts";
import {
  bitsOfFragment,
  type Fragment,
  FRAGMENT_BYTES,
  FRAGMENT_WINDOW,
  writeFragment,
} from "./fragment.ts";

/** The state that the peer must have before it gets an event. */
export interface EventNeeds {
  /** The spawns of these entities. */
  readonly refs: readonly number[];
  /** All changes up to this frame, or 0. */
  readonly frame: number;
}

export interface OutgoingEvent {
  readonly bytes: Uint8Array;
  readonly reliable: boolean;
  readonly needs?: EventNeeds;
}

export interface QueuedFragment extends Fragment {
  readonly number: number;
  /** All the bytes that it is a part of. */
  readonly event: Uint8Array;
  readonly needs: EventNeeds | undefined;
  phase: "unsent" | "sent" | "acked";
}

/** Whether an event may be sent now. */
export type Gate = (needs: EventNeeds | undefined) => boolean;

/** Keeping a fragment costs memory beyond its bytes, so the backlog counts some for each. */
const BOOKKEEPING_BYTES = 32;
/** An unreliable event that is larger goes reliably, which is also at most once. */
const MAX_UNRELIABLE_BYTES = 1000;
/** An unreliable event that could not be sent for this long is dropped. */
const UNRELIABLE_LIFE_MS = 1000;

/** What an event counts for in a backlog. */
export function backlogCostOf(bytes: Uint8Array): number {
  return bytes.length + fragmentsOf(bytes) * BOOKKEEPING_BYTES;
}

export const fragmentsOf = ({ length }: Uint8Array): number => Math.ceil(length / FRAGMENT_BYTES);

/** The events for one peer. It outlives a connection, so that a resume loses none. */
export class EventSender {
  /** Hears how many bytes of an event have gone into a packet. */
  onWritten: ((event: Uint8Array, bytes: number) => void) | undefined;
  readonly #maxBacklogBytes: number;
  #backlogBytes: number = 0;
  /** Numbered without gaps. An event stays until it and all before it are acknowledged. */
  #fragments: QueuedFragment[] = [];
  #nextNumber: number = 0;
  /** No fragment before this index is unsent. */
  #cursor: number = 0;
  /** All fragments before this index are acknowledged. They are the start of the oldest event. */
  #acked: number = 0;
  readonly #unreliable: (OutgoingEvent & { readonly untilMs: number })[] = [];
  #unreliableBytes: number = 0;

  constructor(maxBacklogBytes: number) {
    this.#maxBacklogBytes = maxBacklogBytes;
  }

  get isAllAcknowledged(): boolean {
    return this.#backlogBytes === 0;
  }

  /** False if a reliable event does not fit the backlog. An unreliable one is then dropped. */
  add(event: OutgoingEvent, nowMs: number): boolean {
    const { bytes, reliable, needs } = event;
    const cost = backlogCostOf(bytes);
    // What may be dropped gets half of the backlog, and never keeps out what may not.
    if (!reliable) {
      this.expire(nowMs);
      const waiting = this.#backlogBytes + this.#unreliableBytes;
      const mayGoAlone = waiting === 0 && bytes.length <= MAX_UNRELIABLE_BYTES;
      if (!mayGoAlone && waiting + cost > this.#maxBacklogBytes / 2) return true;
      if (bytes.length <= MAX_UNRELIABLE_BYTES) {
        this.#unreliable.push({ bytes, reliable, needs, untilMs: nowMs + UNRELIABLE_LIFE_MS });
        this.#unreliableBytes += bytes.length + BOOKKEEPING_BYTES;
        return true;
      }
    }
    if (this.#backlogBytes > 0 && this.#backlogBytes + cost > this.#maxBacklogBytes) return false;
    this.#cut(event);
    return true;
  }

  /** The unreliable events next in line that no packet has room for go reliably instead. */
  fitInto(roomBits: number): void {
    for (let next; (next = this.#unreliable[0]) && bitsOfFragment(next.bytes.length) > roomBits;) {
      this.#shift();
      this.#cut(next);
    }
  }

  expire(nowMs: number): void {
    while (this.#unreliableBytes > 0 && this.#unreliable[0]!.untilMs < nowMs) this.#shift();
  }

  /** With `inOrder`, the peer gets all fragments in order, so the window does not apply. */
  hasReady(gate: Gate, inOrder: boolean): boolean {
    if (this.#nextReliable(gate, inOrder)) return true;
    return this.#unreliableBytes > 0 && gate(this.#unreliable[0]!.needs);
  }

  /** Writes what fits, and returns the fragments that need a verdict. */
  write(
    writer: BitWriter,
    limitBits: number,
    gate: Gate,
    inOrder: boolean,
  ): QueuedFragment[] | undefined {
    if (this.#backlogBytes + this.#unreliableBytes === 0) return void writer.bool(false);
    let written: QueuedFragment[] | undefined;
    const fits = ({ length }: Uint8Array): boolean =>
      writer.bitLength + bitsOfFragment(length) <= limitBits;
    for (let next; (next = this.#nextReliable(gate, inOrder)) && fits(next.bytes);) {
      writeFragment(writer, next);
      this.onWritten?.(next.event, next.bytes.length);
      next.phase = "sent";
      (written ??= []).push(next);
    }
    for (let next; (next = this.#unreliable[0]) && gate(next.needs) && fits(next.bytes);) {
      writeFragment(writer, { number: undefined, last: true, bytes: next.bytes });
      this.onWritten?.(next.bytes, next.bytes.length);
      this.#shift();
    }
    writer.bool(false);
    return written;
  }

  settle(fragments: readonly QueuedFragment[], arrived: boolean): void {
    const queue = this.#fragments;
    for (const fragment of fragments) {
      if (fragment.phase === "acked") continue;
      fragment.phase = arrived ? "acked" : "unsent";
      if (!arrived) this.#cursor = Math.min(this.#cursor, fragment.number - this.firstNumber);
    }
    let whole = 0;
    while (queue[this.#acked]?.phase === "acked") {
      if (queue[this.#acked++]!.last) whole = this.#acked;
    }
    this.#drop(whole);
  }

  /** Starts again after the `received` fragments of whole events. Returns the first to be sent. */
  resume(received: number): number {
    this.#drop(received - this.firstNumber);
    for (const fragment of this.#fragments) fragment.phase = "unsent";
    this.#cursor = this.#acked = 0;
    return this.firstNumber;
  }

  /** The reliable events that are not wholly acknowledged. The first starts at `firstNumber`. */
  waiting(): Uint8Array[] {
    return new EventReceiver(Infinity, this.firstNumber).accept(this.#fragments);
  }

  /** Forgets all events, and numbers the next from here. */
  restart(firstNumber: number): void {
    this.#drop(this.#fragments.length);
    this.expire(Infinity);
    this.#nextNumber = firstNumber;
  }

  get firstNumber(): number {
    return this.#nextNumber - this.#fragments.length;
  }

  #nextReliable(gate: Gate, inOrder: boolean): QueuedFragment | undefined {
    if (this.#backlogBytes === 0) return undefined;
    const fragments = this.#fragments;
    const end = Math.min(fragments.length, inOrder ? Infinity : this.#windowEnd());
    for (; this.#cursor < end; this.#cursor++) {
      const fragment = fragments[this.#cursor]!;
      if (fragment.phase === "unsent") return gate(fragment.needs) ? fragment : undefined;
    }
    return undefined;
  }

  /** The window slides only within an event that is longer than it, since some peers cannot follow. */
  #windowEnd(): number {
    const slid = Math.min(fragmentsOf(this.#fragments[0]!.event), this.#acked + FRAGMENT_WINDOW);
    return Math.max(FRAGMENT_WINDOW, slid);
  }

  #cut({ bytes, needs }: OutgoingEvent): void {
    const count = fragmentsOf(bytes);
    this.#backlogBytes += backlogCostOf(bytes);
    for (let index = 0; index < count; index++) {
      this.#fragments.push({
        number: this.#nextNumber++,
        last: index === count - 1,
        bytes: bytes.subarray(index * FRAGMENT_BYTES, (index + 1) * FRAGMENT_BYTES),
        event: bytes,
        needs,
        phase: "unsent",
      });
    }
  }

  #drop(count: number): void {
    if (count <= 0) return;
    for (const fragment of this.#fragments.splice(0, count)) {
      fragment.phase = "acked";
      this.#backlogBytes -= fragment.bytes.length + BOOKKEEPING_BYTES;
    }
    this.#cursor = Math.max(0, this.#cursor - count);
    this.#acked = Math.max(0, this.#acked - count);
  }

  #shift(): void {
    this.#unreliableBytes -= this.#unreliable.shift()!.bytes.length + BOOKKEEPING_BYTES;
  }
}
