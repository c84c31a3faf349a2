// A server whose game code takes longer than a tick.
import { connect } from "@rask/client";
import { VirtualClock } from "@rask/netsim";
import { createServer, defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { createNetwork } from "../../packages/testing/src/test-network.ts";

const game = defineGame({
  entities: { ship: { x: field.float32() } },
  input: { n: field.uint(16) },
});
const FRAME_MS = 1000 / 60;

/** The clock of a process that can be busy. Its timers then wait, while the world's go on. */
function busyClock(world) {
  let freeAt = 0;
  const now = () => Math.max(world.now(), freeAt);
  function schedule(delayMs, callback) {
    let cancel;
    const at = (dueMs) => (cancel = world.schedule(dueMs - world.now(), run));
    const run = () => (freeAt > world.now() + 1e-6 ? at(freeAt) : callback());
    at(now() + delayMs);
    return () => cancel();
  }
  return { now, schedule, work: (durationMs) => (freeAt = now() + durationMs) };
}

async function loaded(conditions = { delayMs: 20 }) {
  const clock = new VirtualClock();
  const busy = busyClock(clock);
  const server = createServer({ game, clock: busy });
  await server.start();
  const accept = (socket, path) => server.accept(socket, { path });
  const { websocket } = createNetwork({ clock, nextSeed: () => 1, accept, lanes: {} }, conditions);
  const connecting = connect("ws://test.invalid", { game, clock, WebSocket: websocket });
  await clock.advanceAsync(1000);
  const client = await connecting;
  const room = server.rooms.get(client.room);
  const ship = room.spawn("ship");
  const load = { tickMs: 0 };
  const counts = { updates: 0, inputsMade: 0, inputsApplied: 0 };
  room.on("tick", () => {
    ship.x++;
    counts.inputsApplied = room.players.get(client.id).nextInput()?.n ?? counts.inputsApplied;
    busy.work(load.tickMs);
  });
  client.on("change", () => counts.updates++);
  client.on("tick", () => client.sendInput({ n: ++counts.inputsMade }));
  clock.advance(2000);

  /** Plays for so many seconds, and says what the player got. */
  function watch(seconds) {
    const before = { updates: counts.updates, tick: room.tick };
    const drawn = () => client.interpolated(client.entities.ship.get(ship.id)).x;
    let [last, mostDelayMs, mostAge, mostInputs] = [drawn(), 0, 0, 0];
    const steps = Array.from({ length: seconds * 60 }, () => {
      clock.advance(FRAME_MS);
      const step = drawn() - last;
      last += step;
      mostDelayMs = Math.max(mostDelayMs, client.interpolationDelayMs);
      mostAge = Math.max(mostAge, ship.x - last);
      mostInputs = Math.max(mostInputs, counts.inputsMade - counts.inputsApplied);
      return step;
    });
    const ticks = room.tick - before.tick;
    const even = steps.filter((step) => Math.abs((step * steps.length) / ticks - 1) < 0.15);
    const [updates, evenShare] = [counts.updates - before.updates, even.length / steps.length];
    return { ticks, updates, evenShare, mostDelayMs, mostAge, mostInputs };
  }
  return { load, watch, busy, room };
}

test.for([34, 40, 70])("with ticks of %i ms the game is slower, and no worse", async (tickMs) => {
  const { load, watch } = await loaded();
  load.tickMs = tickMs;
  const onset = watch(12);
  const { ticks, updates, evenShare, mostDelayMs, mostAge, mostInputs } = watch(10);
  expect(Math.abs(ticks - 10_000 / tickMs)).toBeLessThanOrEqual(1);
  expect(Math.abs(updates - ticks)).toBeLessThanOrEqual(1);
  expect(onset.mostDelayMs).toBeLessThan(300);
  expect(mostDelayMs).toBeLessThan(90);
  expect(evenShare).toBeGreaterThan(0.97);
  expect(mostAge).toBeLessThan(4);
  expect(mostInputs).toBeLessThan(9);

  load.tickMs = 0;
  const recovery = watch(5);
  const after = watch(5);
  expect(recovery.mostDelayMs).toBeLessThan(300);
  expect(after.mostDelayMs).toBeLessThan(90);
  expect(after.evenShare).toBeGreaterThan(0.97);
});

test("uneven slow ticks on a jittery network cost only what the jitter does", async () => {
  const { load, watch, room } = await loaded({ delayMs: 40, jitterMs: 30 });
  const before = watch(10);
  room.on("tick", () => (load.tickMs = 35 + ((room.tick * 7) % 11)));
  watch(5);
  const after = watch(10);
  expect(after.mostDelayMs).toBeLessThan(before.mostDelayMs + 40);
  expect(after.evenShare).toBeGreaterThan(0.9);
});

test("quick ticks that make up for a freeze are not all sent", async () => {
  const { watch, busy } = await loaded();
  busy.work(800);
  const { ticks, updates } = watch(2);
  expect(Math.abs(ticks - 60)).toBeLessThanOrEqual(1);
  expect(updates).toBeLessThan(48);
});
