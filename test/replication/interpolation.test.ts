import { defineGame, field } from "@rask/server";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";

const game = defineGame({
  entities: { ship: { x: field.float32(), heading: field.angle(), shots: field.uint(16) } },
});
const FRAME_MS = 1000 / 60;

async function flying(links) {
  const { join, clock } = await virtualGame({ game });
  const { client, room } = await join(links);
  const ship = room.spawn("ship");
  clock.advance(3000);
  const film = (frames) =>
    Array.from({ length: frames }, () => {
      clock.advance(FRAME_MS);
      return client.interpolated(client.entities.ship.get(ship.id));
    });
  film(1);
  return { client, room, ship, film };
}

const steps = (frames) => frames.slice(1).map(({ x }, at) => x - frames[at].x);

test("steady motion is drawn evenly through jitter and loss, with a delay that follows the jitter", async () => {
  const delays = [];
  for (const jitterMs of [0, 100]) {
    const { client, room, ship, film } = await flying({
      lane: { delayMs: 40, jitterMs, loss: 0.05 },
    });
    room.on("tick", (seconds) => (ship.x += 60 * seconds) && ship.shots++);
    film(180);
    const frames = film(1200);
    const even = steps(frames).filter((step) => step > 0.85 && step < 1.15);
    expect(even.length / frames.length).toBeGreaterThan(0.97);
    expect(Math.min(...steps(frames))).toBeGreaterThanOrEqual(0);
    expect(frames.every(({ shots }) => Number.isInteger(shots))).toBe(true);
    delays.push(client.interpolationDelayMs);
  }
  expect(delays[0]).toBeLessThan(90);
  expect(delays[1]).toBeGreaterThan(delays[0] + 25);
});

test("an entity that has rested starts from where it stood", async () => {
  const { room, ship, film } = await flying();
  const still = film(2);
  room.on("tick", () => ship.x++);
  const moves = steps([...still, ...film(30)]);
  expect(Math.max(...moves)).toBeCloseTo(0.5, 1);
});

test("an angle turns the short way", async () => {
  const { ship, film } = await flying();
  ship.heading = 3;
  film(30);
  ship.heading = -3;
  const headings = film(30).map(({ heading }) => Math.abs(heading));
  expect(Math.min(...headings)).toBeGreaterThan(2.99);
  expect(Math.max(...headings)).toBeGreaterThan(3.02);
});

test("nothing slides across a teleport", async () => {
  const { room, ship, film } = await flying();
  ship.x = 1000;
  room.teleport(ship);
  expect(new Set(film(30).map(({ x }) => x))).toEqual(new Set([0, 1000]));
  ship.x = 0;
  expect(new Set(film(30).map(({ x }) => x)).size).toBeGreaterThan(2);
});

test("the room's clock is estimated within a few milliseconds", async () => {
  const { join, clock } = await virtualGame({ game });
  const { client, room } = await join({ socket: { delayMs: 80, jitterMs: 20 } });
  const ship = room.spawn("ship");
  const errors = [];
  room.on("tick", () => ship.x++ + errors.push(client.serverTimeMs - (room.tick * 1000) / 30));
  clock.advance(10_000);
  expect(Math.max(...errors.slice(-100).map(Math.abs))).toBeLessThan(10);
  expect(client.stats.roundTripMs).toBeGreaterThan(160);
  expect(client.stats.roundTripMs).toBeLessThan(200);
});
