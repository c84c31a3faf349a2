import { expect, test } from "vitest";
import { createEnds, range } from "./ends.ts";

test.each([
  ["every answer arrives", () => true],
  ["every other answer is lost", (count) => count % 2 === 0],
])("at 40 packets for each of the other's, none is falsely lost when %s", (_, arrives) => {
  const [a, b] = createEnds();
  b.at(0);
  let count = 0;
  const deliver = (packet) => arrives(++count) && a.read(packet);
  for (let n = 1; n <= 4000; n++) {
    b.read(a.send());
    if (n % 40 === 0) deliver(b.send());
    if (b.detector.needsAck(0)) deliver(b.answer());
  }
  expect([a.acked, a.lost]).toEqual([range(1, 4000), []]);
  expect(count).toBe(300);
});

test("ends with nothing to say fall silent", () => {
  const [a, b] = createEnds();
  b.read(a.send());
  a.read(b.send());
  let answers = 0;
  for (let nowMs = 0; nowMs < 5000; nowMs += 10) {
    for (const [from, to] of [
      [a, b],
      [b, a],
    ]) {
      from.at(nowMs);
      if (!from.detector.needsAck(0)) continue;
      answers++;
      to.read(from.answer());
    }
  }
  expect(answers).toBe(1);
  expect([a.detector.nextTimeoutMs(), b.detector.nextTimeoutMs()]).toEqual([undefined, undefined]);
});

test.each([
  [undefined, 125],
  [40, 140],
])("with maxAckDelayMs %s, the first unanswered packet sets the time", (maxAckDelayMs, dueMs) => {
  const [a, b] = createEnds({ maxAckDelayMs });
  b.at(100);
  b.read(a.send());
  b.at(dueMs - 1);
  b.read(a.send());
  expect([b.detector.needsAck(0), b.detector.nextTimeoutMs()]).toEqual([false, dueMs]);
  b.at(dueMs);
  expect([b.detector.needsAck(0), b.detector.nextTimeoutMs()]).toEqual([true, dueMs]);
  b.answer();
  expect([b.detector.needsAck(0), b.detector.nextTimeoutMs()]).toEqual([false, undefined]);
});

test("bare headers ask for nothing, but can push a packet that does towards the mask's end", () => {
  const [a, b] = createEnds();
  b.at(0);
  for (let n = 0; n < 100; n++) b.read(a.answer());
  b.at(1000);
  expect(b.detector.needsAck(0)).toBe(false);
  b.read(a.send());
  for (let n = 0; n < 15; n++) b.read(a.answer());
  expect(b.detector.needsAck(0)).toBe(true);
});

test("without a clock a packet is answered at once", () => {
  const [a, b] = createEnds();
  b.read(a.send());
  expect([b.detector.needsAck(0), b.detector.nextTimeoutMs()]).toEqual([true, undefined]);
});
