import { defineGame, field } from "@rask/server";
import { describe, expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  entities: { hero: { x: field.fixed({ min: 0, max: 10_000, step: 0.01 }) } },
  input: { serial: field.uint(16) },
});
const TICK_MS = 1000 / 30;
const link = { delayMs: 50 };
const step = (hero) => void hero.x++;

async function playing(lane, { takesInputs = true } = {}) {
  const world = await virtualGame({ game });
  const { client, network, room, player } = await world.join({
    socket: link,
    lane: lane === "datagram" && link,
  });
  const hero = room.spawn("hero", { owner: player.id });
  const [madeAt, applied] = [[], []];
  const make = () => client.sendInput({ serial: madeAt.push(world.clock.now()) - 1 });
  client.on("tick", make);
  room.on("tick", () => {
    const input = takesInputs && player.nextInput();
    if (!input) return;
    step(hero);
    applied.push({ ...input, atMs: world.clock.now(), tick: room.tick });
  });
  await world.advance(4000);

  async function outage(durationMs) {
    network.set({ loss: 1 });
    await world.advance(durationMs);
    network.set({ loss: 0 });
  }
  /** The longest that an input took, of those applied in the time to come. */
  async function worstDelayMs(durationMs) {
    const first = applied.length;
    await world.advance(durationMs);
    return Math.max(...applied.slice(first).map(({ serial, atMs }) => atMs - madeAt[serial]));
  }
  return { ...world, client, hero, madeAt, applied, make, outage, worstDelayMs };
}

describe.for(["websocket", "datagram"])("on the %s lane", (lane) => {
  test.for([0, 70, 140])(
    "1.5 s after an outage of 1 s, inputs are on time (+%i ms)",
    async (laterMs) => {
      const { advance, outage, worstDelayMs, madeAt, applied, client, hero } = await playing(lane);
      const corrections = [];
      client.predict(client.entities.hero.get(hero.id), step);
      client.on("misprediction", (mismatch) => corrections.push(mismatch));
      const usualMs = await worstDelayMs(1000 + laterMs);
      await outage(1000);
      await advance(1500);

      const made = madeAt.length;
      expect(await worstDelayMs(3000)).toBeLessThan(usualMs + 1.5 * TICK_MS);
      expect(madeAt.length - made).toBeGreaterThan(85);
      expect(applied.map(({ serial }) => serial)).toEqual([...applied.keys()]);
      expect(corrections).toEqual([]);
    },
  );

  test("a client that goes on making inputs gains no speed from an outage", async () => {
    const { advance, outage, applied, make, clock } = await playing(lane);
    for (let atMs = 0; atMs < 3000; atMs += TICK_MS / 2) clock.schedule(atMs, make);
    await outage(1000);
    await advance(3000);
    expect(new Set(applied.map(({ tick }) => tick)).size).toBe(applied.length);
  });
});

test("while ticks are slow, a predicted hero is still drawn moving evenly", async () => {
  const { advance, outage, client, hero, clock } = await playing("websocket");
  const mine = client.entities.hero.get(hero.id);
  client.predict(mine, step);
  await advance(500);
  const xs = [];
  for (let frame = 0; frame < 15; frame++) {
    clock.schedule(1000 + 16 * frame, () => xs.push(client.interpolated(mine).x));
  }
  await outage(1300);
  for (let at = 1; at < 15; at++) expect(xs[at] - xs[at - 1]).toBeCloseTo(16 / TICK_MS / 4, 1);
});

test("an input that is sent before the first tick is no outage", async () => {
  const { join, advance } = await virtualGame({ game });
  await advance(5000);
  const { client } = await join({ socket: link });
  let ticks = 0;
  client.sendInput({ serial: 0 });
  client.on("tick", () => client.sendInput({ serial: ++ticks }));
  await advance(1000);
  expect(ticks).toBeGreaterThan(28);
});

test("in a room that takes no inputs, ticks find their pace again", async () => {
  const { advance, outage, madeAt } = await playing("websocket", { takesInputs: false });
  await outage(1000);
  await advance(3500);
  const made = madeAt.length;
  await advance(1000);
  expect(madeAt.length - made).toBeOneOf([29, 30, 31]);
});
