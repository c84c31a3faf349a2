import { createLink, VirtualClock } from "@rask/netsim";
import { expect, test } from "vitest";
import { createEnd, createEnds, header, range } from "./ends.ts";

/** Ends that have measured one round trip of 100 ms, at 100 ms. The timeout is then 325 ms. */
function measured() {
  const [a, b] = createEnds();
  a.at(0);
  b.read(a.send());
  a.at(100);
  a.read(b.answer());
  a.acked.length = 0;
  return [a, b];
}

/** Ends on links, with `b` answering when it must. `run` steps a millisecond at a time. */
function linked(conditions, options) {
  const clock = new VirtualClock();
  const [a, b] = createEnds(options);
  const out = createLink({ clock, seed: 1, ...conditions }, (packet) => b.read(packet));
  const back = createLink({ clock, seed: 2, ...conditions }, (packet) => a.read(packet));
  const run = (durationMs, everyMs, act = () => out.send(a.send())) => {
    for (let ms = 0; ms < durationMs; ms++) {
      a.at(clock.now());
      b.at(clock.now());
      if (ms % everyMs === 0) act();
      if (b.detector.needsAck(0)) back.send(b.answer());
      clock.advance(1);
    }
  };
  return { a, out, back, run };
}

test("of 100 packets with every fourth dropped, the last is lost by timeout", () => {
  const [a, b] = createEnds();
  a.at(0);
  for (let n = 1; n <= 100; n++) {
    const packet = a.send();
    if (n % 4 !== 0) b.read(packet);
    if (b.detector.needsAck(0)) a.read(b.answer());
  }
  expect(a.lost).toHaveLength(24);
  a.at(a.detector.nextTimeoutMs());
  expect(a.lost).toEqual(range(1, 25).map((n) => 4 * n));
  expect(a.detector.getStats(0)).toMatchObject({
    acked: 75,
    lost: 25,
    inFlight: 0,
    lossRate: 0.25,
  });
});

test("the estimate follows RFC 9002", () => {
  const [a, b] = measured();
  expect(a.detector.getStats(0)).toMatchObject({ roundTripMs: 100, jitterMs: 50 });
  b.read(a.send());
  expect(a.detector.nextTimeoutMs()).toBe(100 + 100 + 4 * 50 + 25);
  a.at(280);
  a.read(b.answer());
  expect(a.detector.getStats(0)).toMatchObject({ roundTripMs: 110, jitterMs: 57.5 });
});

test("a packet times out at nextTimeoutMs and not before", () => {
  const [a] = measured();
  a.send();
  a.at(424.9);
  expect(a.lost).toEqual([]);
  a.at(425);
  expect([a.lost, a.detector.nextTimeoutMs()]).toEqual([[2], undefined]);
});

test("nothing times out without update, and older packets are dated by the first one", () => {
  const a = createEnd();
  a.send();
  a.detector.executeLostPackets();
  expect(a.detector.nextTimeoutMs()).toBeUndefined();
  a.at(1e12);
  expect([a.lost, a.detector.nextTimeoutMs()]).toEqual([[], 1e12 + 1025]);
  a.at(1e12 + 1025);
  expect(a.lost).toEqual([1]);
});

test("time that runs backwards stands still", () => {
  const [a] = measured();
  a.at(0);
  a.send();
  expect(a.detector.nextTimeoutMs()).toBe(425);
});

test.each(["before", "after"])("acknowledgements read %s update outlast a 2 s stall", (order) => {
  const [a, b] = measured();
  const waiting = range(1, 5).map(() => (b.read(a.send()), b.answer()));
  if (order === "after") a.detector.update(2100);
  for (const packet of waiting) a.detector.readHeader(0, packet);
  a.at(2100);
  expect([a.acked, a.lost]).toEqual([range(2, 6), []]);
});

test("an acknowledgement after the timeout gives no second verdict, but is measured", () => {
  const [a, b] = measured();
  b.read(a.send());
  a.at(1000);
  a.read(b.answer());
  expect([a.acked, a.lost]).toEqual([[], [2]]);
  expect(a.detector.getStats(0).roundTripMs).toBe(200);
});

test("an answer that follows lost ones does not pass an outage off as a round trip", () => {
  const [a, b] = measured();
  b.read(a.send());
  b.answer();
  a.at(60_000);
  a.read(b.answer());
  expect(a.detector.getStats(0).roundTripMs).toBeLessThan(115);
});

test.each([1, 33, 700])("a jump in delay is learnt, at a packet every %d ms", (everyMs) => {
  const { a, out, back, run } = linked({ delayMs: 5 }, { ackWindow: 8192 });
  run(7000, everyMs);
  out.set({ delayMs: 1000 });
  back.set({ delayMs: 1000 });
  run(7000, everyMs);
  expect(a.lost.length).toBeGreaterThan(0);
  a.lost.length = 0;
  run(14_000, everyMs);
  expect(a.lost).toEqual([]);
});

test("back-off doubles for each round of timeouts, up to four times, and ends with an answer", () => {
  const a = createEnd();
  a.at(0);
  a.send();
  a.read(header(1, 1));
  let nowMs = 0;
  const waitForLoss = () => {
    for (let n = 0; n < 3; n++) a.send();
    const waitMs = a.detector.nextTimeoutMs() - nowMs;
    a.at((nowMs += waitMs));
    return waitMs;
  };
  expect(range(1, 4).map(waitForLoss)).toEqual([26, 52, 104, 104]);
  a.read(header(2, a.send().readUInt16LE()));
  expect(waitForLoss()).toBe(26);
});

test("at 50% loss each way, a lone packet is still tried several times a second", () => {
  const { a, out, run } = linked({ delayMs: 20, loss: 0.5 });
  run(60_000, 1, () => a.detector.getStats(0).inFlight || out.send(a.send()));
  expect(a.acked.length + a.lost.length).toBeGreaterThan(4 * 60);
});

test("resetRoundTrip forgets the old path, and learns nothing from packets sent on it", () => {
  const [a, b] = measured();
  b.read(a.send());
  a.detector.resetRoundTrip(0);
  a.at(900);
  a.read(b.answer());
  expect([a.acked, a.detector.getStats(0).roundTripMs]).toEqual([[2], undefined]);
  b.read(a.send());
  a.at(910);
  a.read(b.answer());
  expect(a.detector.getStats(0).roundTripMs).toBe(10);
});

test("the loss rate forgets the distant past", () => {
  const [a, b] = createEnds();
  for (let n = 0; n < 500; n++) a.send();
  for (let n = 0; n < 1500; n++) {
    b.read(a.send());
    a.read(b.answer());
  }
  expect(a.detector.getStats(0)).toMatchObject({ lost: 500, acked: 1500, lossRate: 0 });
});
