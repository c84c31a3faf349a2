import { expect, test } from "vitest";
import { createEnds, range } from "./ends.ts";

test("when neighbours swap places, nothing is lost and nothing is accepted twice", () => {
  const [a, b] = createEnds({ reorderTolerance: 3 });
  for (let pair = 0; pair < 50; pair++) {
    const [first, second] = [a.send(), a.send()];
    const reads = [second, first, first, second].map((packet) => {
      const read = b.read(packet);
      a.read(b.answer());
      return read;
    });
    expect(reads).toEqual(["newest", "late", "refused", "refused"]);
  }
  expect(a.lost).toEqual([]);
  expect(a.acked.toSorted((x, y) => x - y)).toEqual(range(1, 100));
});

test.each([0, 1, 3, 32])("both ends give up at the same packet, with tolerance %d", (tolerance) => {
  const [a, b] = createEnds({ reorderTolerance: tolerance });
  const [tooLate, inTime] = [a.send(), a.send()];
  for (let n = 0; n < tolerance; n++) {
    b.read(a.send());
    a.read(b.answer());
    expect(a.lost).toEqual(n < tolerance - 1 ? [] : [1]);
  }
  expect([b.read(inTime), b.read(tooLate)]).toEqual([tolerance ? "late" : "newest", "refused"]);
  a.read(b.answer());
  expect([a.lost, a.acked.at(-1)]).toEqual([[1], 2]);
});

test("readHeaderOfPeerId never accepts a late packet", () => {
  const [a, b] = createEnds({ reorderTolerance: 3 });
  const [first, second] = [a.send(), a.send()];
  b.read(second);
  expect(b.detector.readHeaderOfPeerId(0, first)).toBe(false);
  a.read(b.answer());
  expect(a.acked).toEqual([2]);
});

test("a late packet that is about to leave the mask is answered at once", () => {
  const [a, b] = createEnds({ reorderTolerance: 32 });
  b.at(0);
  const packets = range(1, 33).map(() => a.send());
  b.read(packets[32]);
  expect(b.detector.needsAck(0)).toBe(false);
  b.read(packets[0]);
  expect(b.detector.needsAck(0)).toBe(true);
});
