import { createLink, createRandom, presets, VirtualClock } from "@rask/netsim";
import { expect, test } from "vitest";
import { SinglePeer } from "../src/index.ts";
import { coded, range } from "./ends.ts";

/** One run of a program. A packet's payload is its tag. */
function start(clock, seed, sendAck = () => {}, options = {}) {
  const run = { acked: [], lost: [], received: [], restarts: 0 };
  run.peer = new SinglePeer({
    now: () => clock.now(),
    random: createRandom(seed),
    sendAck,
    onAcked: (tag) => run.acked.push(tag),
    onLost: (tag) => run.lost.push(tag),
    onRestart: () => run.restarts++,
    ...options,
  });
  run.wrap = (tag) => run.peer.wrap(Buffer.from(String(tag)), tag);
  run.unwrap = (packet) => {
    const payload = run.peer.unwrap(packet);
    if (payload) run.received.push(Number(Buffer.from(payload)));
    return payload;
  };
  return run;
}

test("tags are acknowledged or lost, and then all is quiet", () => {
  const clock = new VirtualClock();
  const a = start(clock, 1);
  const b = start(clock, 2, (packet) => expect(a.unwrap(packet)).toBeUndefined());
  const packets = range(1, 4).map(a.wrap);
  for (const index of [0, 2, 2, 1]) b.unwrap(packets[index]);
  for (const run of [b, a, a]) {
    clock.advance(run.peer.nextTimeoutMs() - clock.now());
    run.peer.update();
  }
  expect(b.received).toEqual([1, 3]);
  expect([a.acked, a.lost]).toEqual([
    [1, 3],
    [2, 4],
  ]);
  expect([a.peer.nextTimeoutMs(), b.peer.nextTimeoutMs()]).toEqual([undefined, undefined]);
});

test("an empty payload is delivered and acknowledged", () => {
  const clock = new VirtualClock();
  const a = start(clock, 1);
  const b = start(clock, 2, a.unwrap, { maxAckDelayMs: 0 });
  expect(b.unwrap(a.peer.wrap(new Uint8Array(), "ping"))).toHaveLength(0);
  expect(a.acked).toEqual(["ping"]);
});

test.each([3, 40_000])("a restart after %d packets is noticed, and fools nobody", (count) => {
  const clock = new VirtualClock();
  const [a, b] = [start(clock, 1), start(clock, 2)];
  for (let n = 0; n < count; n++) {
    b.unwrap(a.wrap(n));
    a.unwrap(b.wrap(n));
  }
  const straggler = a.wrap(-1);
  const again = start(clock, 3);
  for (const tag of [1, 2, 3]) again.wrap(tag);

  // This acknowledges packets of the earlier run.
  expect(again.unwrap(b.wrap(7))).toBeDefined();
  expect(again.acked).toEqual([]);
  expect(b.unwrap(again.wrap(4))).toBeDefined();
  expect(b.unwrap(straggler)).toBeUndefined();
  again.unwrap(b.wrap(8));
  again.peer.update();
  expect([again.acked, again.lost]).toEqual([[4], [1, 2, 3]]);
  expect([b.restarts, again.restarts, b.acked.at(-1)]).toEqual([1, 0, 7]);
});

test("a straggler from a run that was never seen does not shut out the live one", () => {
  const clock = new VirtualClock();
  const [dead, live, b] = [1, 2, 3].map((seed) => start(clock, seed));
  b.unwrap(live.wrap(1));
  b.unwrap(dead.wrap(0));
  for (let n = 2; n <= 10; n++) b.unwrap(live.wrap(n));
  live.unwrap(b.wrap(0));
  expect(b.received).toEqual([1, 0, 9, 10]);
  expect(live.acked).toEqual([1, 9, 10]);
});

test("a silence longer than the sequence space ends by itself", () => {
  const clock = new VirtualClock();
  const [a, b] = [start(clock, 1), start(clock, 2)];
  b.unwrap(a.wrap(0));
  for (let n = 1; n <= 100_000; n++) {
    a.wrap(n);
    clock.advance(10);
    a.peer.update();
    if (n % 100 === 0) a.unwrap(b.wrap(0));
  }
  b.unwrap(a.wrap(-1));
  a.unwrap(b.wrap(0));
  a.peer.update();
  expect(a.acked).toEqual([0, -1]);
  expect(a.lost).toEqual(range(1, 100_000));
});

test.each(range(1, 10))("restarts on an awful link give no false arrival (seed %d)", (seed) => {
  const clock = new VirtualClock();
  const random = createRandom(seed);
  const runs = [];
  const current = [];
  const links = [0, 1].map((side) =>
    createLink({ clock, seed: seed * 2 + side, ...presets.awful }, (packet) =>
      current[1 - side].unwrap(packet),
    ),
  );
  const restart = (side) => {
    const sendAck = (packet) => links[side].send(packet);
    runs.push((current[side] = start(clock, seed * 1000 + runs.length, sendAck)));
  };
  [0, 1].forEach(restart);
  for (let tag = 0; tag < 4000; tag++) {
    const side = tag % 2;
    if (tag < 3000 && random() < 0.02) restart(side);
    links[side].send(current[side].wrap(tag));
    current[side].peer.update();
    clock.advance(10);
  }

  const received = new Set(runs.flatMap((run) => run.received));
  const acked = runs.flatMap((run) => run.acked);
  const verdicts = [...acked, ...runs.flatMap((run) => run.lost)];
  expect(acked.filter((tag) => !received.has(tag))).toEqual([]);
  expect(new Set(verdicts).size).toBe(verdicts.length);
  for (const run of current) {
    expect(new Set(run.received).size).toBe(run.received.length);
    expect(run.acked.filter((tag) => tag > 3500).length).toBeGreaterThan(100);
  }
});

test("bad options and a full window throw, and any packet is safe", () => {
  const clock = new VirtualClock();
  expect(() => new SinglePeer({ onLost() {} })).toThrow(coded("INVALID_OPTION"));
  const a = start(clock, 1, undefined, { ackWindow: 1 });
  a.wrap(1);
  expect(() => a.wrap(2)).toThrow(coded("WINDOW_FULL"));
  const random = createRandom(1);
  for (let n = 0; n < 2000; n++) {
    a.peer.unwrap(Uint8Array.from({ length: n % 24 }, () => random() * 256));
  }
  expect(a.peer.getStats()).toMatchObject({ inFlight: 1, acked: 0, lost: 0 });
});
