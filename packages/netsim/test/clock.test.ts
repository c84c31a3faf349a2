import { expect, test } from "vitest";
import { VirtualClock } from "../src/index.ts";

const coded = (code) => expect.objectContaining({ code });

test("timers run at their own time, ties in the order they were set", () => {
  const clock = new VirtualClock(100);
  const ran = [];
  const note = (name) => () => ran.push(`${name}@${clock.now()}`);
  clock.schedule(30, note("c"));
  clock.schedule(10, () => clock.schedule(20, note("d")));
  clock.schedule(10, note("b"));
  clock.schedule(-5, note("a"));
  clock.schedule(51, note("later"));
  clock.advance(50);

  expect(ran).toEqual(["a@100", "b@110", "c@130", "d@130"]);
  expect([clock.now(), clock.pendingTimers]).toEqual([150, 1]);
});

test("cancelling stops that timer alone, and is harmless twice or afterwards", () => {
  const clock = new VirtualClock();
  const ran = [];
  const cancels = [0, 1, 2, 3].map((index) => clock.schedule(5, () => ran.push(index)));
  cancels[1]();
  cancels[1]();
  clock.schedule(9, () => ran.push("last"));
  clock.advance(5);
  cancels[0]();
  clock.advance(5);
  expect(ran).toEqual([0, 2, 3, "last"]);
});

test("advanceAsync lets async code set its next timer", async () => {
  const clock = new VirtualClock();
  const sleep = (ms) => new Promise((resolve) => clock.schedule(ms, resolve));
  const woke = [];
  void (async () => {
    for (;;) {
      await Promise.all([Promise.resolve().then(() => sleep(10))]);
      woke.push(clock.now());
    }
  })();
  await clock.advanceAsync(30);
  expect(woke).toEqual([10, 20, 30]);
});

test("a timer that throws stops the clock there, and the rest still run", () => {
  const clock = new VirtualClock();
  let ran = false;
  clock.schedule(1, () => JSON.parse("{"));
  clock.schedule(2, () => (ran = true));
  expect(() => clock.advance(10)).toThrow(SyntaxError);
  expect(clock.now()).toBe(1);
  clock.advance(1);
  expect(ran).toBe(true);
});

test("misuse is an error, not a hang", () => {
  const clock = new VirtualClock();
  for (const ms of [-1, NaN, Infinity, "5"]) {
    expect(() => clock.advance(ms)).toThrow(coded("INVALID_OPTION"));
  }
  expect(() => clock.schedule(NaN, () => {})).toThrow(coded("INVALID_OPTION"));
  clock.schedule(0, () => clock.advance(1));
  expect(() => clock.advance(1)).toThrow(coded("CLOCK_BUSY"));
  const again = () => clock.schedule(0, again);
  again();
  expect(() => clock.advance(1)).toThrow(coded("TIMER_LOOP"));
});

test("time stands still for real work that the clock is told of", async () => {
  const clock = new VirtualClock();
  let doneAtMs;
  clock.schedule(10, () => {
    const work = new Promise((resolve) => setImmediate(resolve));
    clock.waitFor(work);
    void work.then(() => (doneAtMs = clock.now()));
  });
  await clock.advanceAsync(100);
  expect(doneAtMs).toBe(10);
});
