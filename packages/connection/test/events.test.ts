import { createRandom } from "@rask/netsim";
import { BitReader, BitWriter } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { readFragments } from "../src/events/fragment.ts";
import { EventReceiver, EventSender } from "../src/internal-server.ts";

const open = () => true;
const event = (bytes, reliable = true) => ({ bytes, reliable });
const coded = (code) => expect.objectContaining({ code });

function nextPacket(sender) {
  const writer = new BitWriter();
  const tracked = sender.write(writer, 1080 * 8, open, false) ?? [];
  return { tracked, fragments: readFragments(new BitReader(writer.finish())) };
}

test.for([1, 2, 3])(
  "events arrive once and in order through true and false losses and resumes, seed %i",
  (seed) => {
    const random = createRandom(seed);
    const [sender, receiver] = [new EventSender(2 ** 24), new EventReceiver(4000)];
    const sent = Array.from({ length: 500 }, (_, at) =>
      new Uint8Array(1 + random() ** 4 * 3000).fill(at),
    );
    for (const bytes of sent) sender.add(event(bytes), 0);
    const received = [];
    const inFlight = [];
    while (sender.hasReady(open, false) || inFlight.length > 0) {
      const { tracked, fragments } = nextPacket(sender);
      const arrived = random() < 0.6;
      if (arrived) received.push(...receiver.accept(fragments));
      if (tracked.length > 0) inFlight.push([tracked, arrived && random() < 0.8]);
      if (inFlight.length > 0 && random() < 0.9) sender.settle(...inFlight.shift());
      if (random() < 0.01) {
        inFlight.length = 0;
        receiver.resume(sender.resume(receiver.received));
      }
    }
    expect(Buffer.concat(received).equals(Buffer.concat(sent))).toBe(true);
    expect(received.map(({ length }) => length)).toEqual(sent.map(({ length }) => length));
  },
);

test("the backlog is bounded, and unreliable events never take a reliable one's place", () => {
  const sender = new EventSender(10_000);
  for (let count = 0; count < 1000; count++) sender.add(event(new Uint8Array(100), false), 0);
  const accepted = Array.from({ length: 12 }, () => sender.add(event(new Uint8Array(872)), 0));
  expect(accepted.filter(Boolean)).toHaveLength(10);
  sender.settle(nextPacket(sender).tracked, true);
  expect(sender.add(event(new Uint8Array(872)), 0)).toBe(true);
});

test("an unreliable event that has waited for a second is dropped", () => {
  const sender = new EventSender(10_000);
  sender.add(event(Uint8Array.of(1), false), 0);
  sender.add(event(Uint8Array.of(2), false), 900);
  sender.expire(1001);
  expect(nextPacket(sender).fragments.map(({ bytes }) => bytes[0])).toEqual([2]);
});

test("fragments that would take unbounded memory are refused", () => {
  const fragment = (number, length, last = false) => ({
    number,
    last,
    bytes: new Uint8Array(length),
  });
  const accept =
    (...fragments) =>
    () =>
      new EventReceiver(600).accept(fragments);
  expect(accept(fragment(1024, 256))).toThrow(coded("BAD_MESSAGE"));
  expect(accept(fragment(0, 0))).toThrow(coded("BAD_MESSAGE"));
  expect(accept(fragment(0, 256), fragment(1, 256), fragment(2, 256))).toThrow(
    coded("MESSAGE_TOO_LARGE"),
  );
});
