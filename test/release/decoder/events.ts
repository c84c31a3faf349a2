import { Bits } from "./bits.ts";
import { readValues } from "./values.ts";

const FRAGMENT_BYTES = 256;

export function readFragments(bits) {
  const fragments = [];
  while (bits.bit()) {
    const place = bits.bit() ? { number: bits.varUint(), last: bits.bit() } : {};
    fragments.push({ ...place, bytes: bits.bytes() });
  }
  return fragments;
}

/** Turns one end's fragments into its events: each once, and the reliable ones in order. */
export class EventStream {
  private readonly waiting = new Map();

  constructor(
    private readonly definition,
    private readonly from,
    private next = 0,
  ) {}

  add({ number, last, bytes }) {
    if (number === undefined) return [{ ...this.read(bytes), reliable: false }];
    if (last ? bytes.length > FRAGMENT_BYTES : bytes.length !== FRAGMENT_BYTES) {
      throw new Error(`Fragment ${number} has ${bytes.length} bytes.`);
    }
    if (number >= this.next) this.waiting.set(number, { last, bytes });

    const events = [];
    let parts = [];
    for (let at = this.next; this.waiting.has(at); at++) {
      const fragment = this.waiting.get(at);
      parts.push(...fragment.bytes);
      if (!fragment.last) continue;
      events.push({ ...this.read(Uint8Array.from(parts)), reliable: true });
      parts = [];
      while (this.next <= at) this.waiting.delete(this.next++);
    }
    return events;
  }

  private read(bytes) {
    const bits = new Bits(bytes);
    const event = readEvent(bits, this.from, this.definition);
    bits.end();
    return event;
  }
}

/** An event, a request, an answer or a failure. */
function readEvent(bits, from, { events, requests }) {
  const index = bits.varUint();
  if (index < events.length) {
    return { event: events[index].name, values: readValues(bits, events[index].fields) };
  }
  const id = bits.varUint();
  if (from === "server" && requests.length > 0 && index === events.length + requests.length) {
    return { id, failure: { code: bits.text(), reason: bits.text(), message: bits.text() } };
  }
  const { name, args, result } = requests[index - events.length];
  return from === "client"
    ? { id, request: name, values: readValues(bits, args) }
    : { id, answer: name, values: readValues(bits, result) };
}
