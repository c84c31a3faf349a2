import { expect, test } from "vitest";
import { createEnd, createEnds, header, range } from "./ends.ts";

function exchangeUpTo(count, a, b) {
  for (let n = 0; n < count; n++) {
    b.read(a.send());
    a.read(b.answer());
  }
  a.acked.length = 0;
}

test("in 200,000 packets each way, only those dropped at 65534, 65535, 0 and 1 are lost", () => {
  const [a, b] = createEnds();
  const dropped = range(1, 200_000).filter((n) => [65_534, 65_535, 0, 1].includes(n % 65_536));
  for (let n = 1; n <= 200_000; n++) {
    const [toB, toA] = [a.send(), b.send()];
    if (dropped.includes(n)) continue;
    b.read(toB);
    a.read(toA);
  }
  a.read(b.answer());
  b.read(a.answer());
  for (const end of [a, b]) {
    expect(end.lost).toEqual(dropped);
    expect(end.acked).toHaveLength(200_000 - dropped.length);
  }
});

test("an all-zero acknowledgement counts once packet 0 has really arrived", () => {
  const [a, b] = createEnds();
  exchangeUpTo(65_500, a, b);
  for (let n = 65_501; n <= 65_535; n++) a.send();
  b.read(a.send());
  const answer = b.answer();
  expect([...answer.subarray(2)]).toEqual([0, 0, 0, 0, 0, 0]);
  a.read(answer);
  expect([a.acked, a.lost]).toEqual([[65_536], range(65_501, 65_535)]);
});

test.each([0, 100])("a peer that went deaf after %d packets never seems to hear", (heard) => {
  const [a, b] = createEnds();
  exchangeUpTo(heard, a, b);
  const bytes = new Uint8Array(9);
  let tracked = 0;
  for (let n = 1; n <= 140_000; n++) {
    // Timeouts keep the window empty, so only the sequence space can stop the sender.
    a.at(n * 10);
    if (a.detector.enqueueData(0, a.detector.addHeaderForPeerId(0, bytes), n)) tracked = n;
    if (n % 4 === 0 || n % 65_536 < 4) a.read(b.answer());
  }
  expect(tracked).toBe(32_767);
  expect([a.acked.length, a.lost.length]).toEqual([0, 32_767]);
});

test.each([8, 9])("a lap of untracked %d-byte packets cannot pass for a tracked one", (length) => {
  const [a, b] = createEnds();
  a.send();
  for (let n = 0; n < 65_535; n++) a.sendUntracked(length);
  expect(b.read(a.sendUntracked(length))).toBe("newest");
  a.read(b.answer());
  expect(a.acked).toEqual([]);
  expect(() => a.send()).toThrow("cannot track");
  a.detector.removePeer(0);
  a.detector.executeLostPackets();
  expect(a.lost).toEqual([1]);
});

test("a packet from the next lap that is taken as late acknowledges nothing", () => {
  const [a, b] = createEnds({ reorderTolerance: 32 });
  a.send();
  for (let n = 2; n < 33; n++) a.sendUntracked();
  b.read(a.sendUntracked());
  a.read(b.answer());
  for (let n = 34; n <= 65_536; n++) a.sendUntracked();
  expect(b.read(a.sendUntracked())).toBe("late");
  a.read(b.answer());
  expect(a.acked).toEqual([]);
});

test("laps of untracked packets that are acknowledged cost no window and no certainty", () => {
  const [a, b] = createEnds({ ackWindow: 1 });
  for (let n = 1; n <= 140_000; n++) {
    b.read(a.answer());
    if (n % 30_000 === 0) a.read(b.answer());
  }
  b.read(a.send());
  a.read(b.answer());
  expect(a.acked).toEqual([140_001]);
});

test("a packet overtaken by 16,383 others is refused, across the wrap", () => {
  const [a, b] = createEnds();
  exchangeUpTo(60_000, a, b);
  const slow = a.send();
  exchangeUpTo(16_383, a, b);
  expect(b.read(slow)).toBe("refused");
  expect(a.lost).toEqual([60_001]);
});

test("sequences from before the first are not late", () => {
  const a = createEnd({ reorderTolerance: 8 });
  const reads = [0, 2, 0, 65_535, 1].map((sequence) => a.read(header(sequence)));
  expect(reads).toEqual(["refused", "newest", "refused", "refused", "late"]);
});
