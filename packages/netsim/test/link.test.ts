import { describe, expect, test } from "vitest";
import { createLink, createRandom, presets, VirtualClock } from "../src/index.ts";

/** A link whose packets are numbered from 0. */
function numbered(options) {
  const clock = new VirtualClock();
  const ids = [];
  const times = [];
  const link = createLink({ clock, ...options }, (bytes) => {
    ids.push(new DataView(bytes.buffer).getUint32(0));
    times.push(clock.now());
  });
  let next = 0;
  const send = (count, gapMs = 0, size = 4) => {
    for (let index = 0; index < count; index++) {
      const bytes = new Uint8Array(size);
      new DataView(bytes.buffer).setUint32(0, next++);
      link.send(bytes);
      clock.advance(gapMs);
    }
  };
  return { clock, link, ids, times, send };
}

const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test("delivers a copy, later, even of a Buffer", () => {
  const clock = new VirtualClock();
  const got = [];
  const bytes = Buffer.from([9, 1, 2]).subarray(1);
  createLink({ clock }, (packet) => got.push([...packet])).send(bytes);
  bytes.fill(0);
  expect(got).toEqual([]);
  clock.advance(0);
  expect(got).toEqual([[1, 2]]);
});

test("a seed fixes everything", () => {
  const run = (seed) => {
    const { send, ids, times } = numbered({ ...presets.awful, seed });
    send(500, 5);
    return { ids, times };
  };
  expect(run(7)).toEqual(run(7));
  expect(run(7)).not.toEqual(run(8));
});

test("random numbers are even, and unrelated between neighbouring seeds", () => {
  const [one, other] = [createRandom(1), createRandom(2)];
  const cells = new Array(16).fill(0);
  for (let n = 0; n < 32_000; n++) cells[Math.floor(one() * 4) * 4 + Math.floor(other() * 4)]++;
  expect(cells.filter((count) => Math.abs(count - 2000) < 160)).toHaveLength(16);
});

test.each([
  [0.1, 1, 1 / 0.9],
  [0.1, 5, 5],
  [0.8, 2, 5],
])("loss %d with burstLength %d has that rate, in runs of %d", (loss, burstLength, run) => {
  const { send, ids, link } = numbered({ loss, burstLength });
  send(50_000);
  const bursts = ids.filter((id, index) => index > 0 && id > ids[index - 1] + 1).length;
  expect(Math.abs(link.counts.dropped / 50_000 - loss)).toBeLessThan(0.01);
  expect(link.counts.dropped / bursts / run).toBeCloseTo(1, 1);
});

test("jitter fills its range and keeps the order", () => {
  const { send, ids, times, clock } = numbered({ delayMs: 20, jitterMs: 10 });
  send(1000, 3);
  clock.advance(30);
  const delays = times.map((time, index) => time - index * 3);
  expect(ids).toEqual(upTo(1000));
  expect(Math.min(...delays)).toBeGreaterThanOrEqual(20);
  expect(Math.max(...delays)).toBeLessThanOrEqual(30);
  expect(Math.max(...delays) - Math.min(...delays)).toBeGreaterThan(8);
});

test("reorders and duplicates the share asked for", () => {
  const { send, ids, clock, link } = numbered({ reorder: 0.1, duplicate: 0.05 });
  send(10_000, 0.1);
  clock.advance(50);
  const firsts = [...new Set(ids)];
  let newest = -1;
  const passed = firsts.filter((id) => id < (newest = Math.max(newest, id)));
  expect(firsts).toHaveLength(10_000);
  expect(passed.length / 10_000).toBeCloseTo(0.1, 1.7);
  expect(link.counts.duplicated).toBe(ids.length - 10_000);
  expect(link.counts.duplicated / 10_000).toBeCloseTo(0.05, 1.7);
});

test("a bandwidth cap spaces packets out and drops what would wait too long", () => {
  const { send, times, clock, link } = numbered({ bytesPerSecond: 1000, maxQueueMs: 250 });
  send(5, 0, 100);
  expect(link.counts).toMatchObject({ sentBytes: 500, dropped: 2, inFlightBytes: 300 });
  clock.advance(1000);
  expect(times).toEqual([100, 200, 300]);
});

test("dropNext and set act on the packets that follow", () => {
  const { send, ids, times, link } = numbered({ delayMs: 1 });
  link.dropNext(2);
  send(3, 10);
  link.set({ loss: 1 });
  send(1, 10);
  link.set({ loss: 0, delayMs: 5 });
  send(1, 10);
  expect(ids).toEqual([2, 4]);
  expect(times).toEqual([21, 45]);
});

test("close drops what is in flight and leaves no timer", () => {
  const { send, ids, clock, link } = numbered({ delayMs: 10 });
  send(3);
  link.close();
  expect(clock.pendingTimers).toBe(0);
  send(1, 100);
  expect(ids).toEqual([]);
  expect(link.counts).toMatchObject({ sent: 3, dropped: 3, inFlight: 0, inFlightBytes: 0 });
});

test("deliver may throw, send and close", () => {
  const clock = new VirtualClock();
  const got = [];
  const link = createLink({ clock }, ([id]) => {
    got.push(id);
    if (id === 0) throw new Error("first");
    if (id === 1) link.send(Uint8Array.of(3));
    if (id === 3) link.send(Uint8Array.of(4));
    if (id === 3) link.close();
  });
  for (const id of [0, 1, 2]) link.send(Uint8Array.of(id));
  expect(() => clock.advance(1)).toThrow("first");
  clock.advance(1);
  expect([got, clock.pendingTimers]).toEqual([[0, 1, 2, 3], 0]);
});

describe("an ordered link", () => {
  test("stalls what is behind a loss", () => {
    const { send, times, link, clock } = numbered({ ordered: true, delayMs: 10 });
    send(1, 100);
    link.dropNext();
    send(4, 80);
    clock.advance(100);
    expect(times).toEqual([10, 310, 310, 310, 350]);
    expect(link.counts).toMatchObject({ stalls: 1, dropped: 0 });
  });

  test("delivers everything once and in order under the worst preset", () => {
    const { send, ids, clock } = numbered({ ordered: true, ...presets.awful });
    send(2000, 1, 500);
    clock.advance(60_000);
    expect(ids).toEqual(upTo(2000));
  });

  test("waits out an outage", () => {
    const { send, ids, link, clock } = numbered({ ordered: true, loss: 1 });
    send(50, 100);
    expect(ids).toEqual([]);
    link.set({ loss: 0 });
    clock.advance(400);
    expect(ids).toEqual(upTo(50));
  });
});

test.each([{ loss: 30 }, { loss: "0.1" }, { delayMs: -1 }, { jitterMs: NaN }, { latency: 5 }])(
  "%o is refused by name and changes nothing",
  (bad) => {
    const message = expect.stringContaining(Object.keys(bad)[0]);
    const error = expect.objectContaining({ code: "INVALID_OPTION", message });
    expect(() => numbered(bad)).toThrow(error);
    const { link } = numbered(presets.wifi);
    expect(() => link.set({ duplicate: 1, ...bad })).toThrow(error);
    expect(link.conditions).toEqual(presets.wifi);
  },
);
