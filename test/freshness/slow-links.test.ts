import { describe, expect, test } from "vitest";
import { movingWorld, quantile } from "./moving-world.ts";

const linkOf = (kbitPerSecond, roundTripMs) => ({
  bytesPerSecond: 125 * kbitPerSecond,
  delayMs: roundTripMs / 2,
  maxQueueMs: Infinity,
});

describe.for(["websocket", "datagram"])("on the %s lane", (lane) => {
  const both = (link) => ({ socket: link, lane: lane === "datagram" && link });

  test("a slow and long link has fresh state from the join on", async () => {
    const { join, agesOf } = await movingWorld(300);
    const { client } = await join(both(linkOf(200, 600)));
    expect(quantile(await agesOf(client, 20_000), 0.99)).toBeLessThan(1500);
    expect(client.lane).toBe(lane);
  });

  test("an overloaded link is used well, and its queue stays short", async () => {
    const { join, agesOf, advance } = await movingWorld(300);
    const link = linkOf(300, 50);
    const { client } = await join(both(link));
    await advance(3000);
    const before = client.stats.bytesReceived;
    // Going round all entities takes 100 ms here.
    expect(quantile(await agesOf(client, 10_000), 0.99)).toBeLessThan(400);
    expect((client.stats.bytesReceived - before) / 10 / link.bytesPerSecond).toBeGreaterThan(0.75);
  });

  test("a queue that is someone else's does not starve the game", async () => {
    const { join, agesOf, advance } = await movingWorld(200);
    const { client, network } = await join(both({ delayMs: 25 }));
    await advance(2000);
    for (const way of [network.websocket, network.datagrams]) way.set({ delayMs: 275 }, "incoming");
    await advance(5000);
    expect(quantile(await agesOf(client, 3000), 0.99)).toBeLessThan(500);
  });
});

test.for([2, 100])(
  "at %i ms, a large world comes about as fast as the budget allows",
  async (roundTripMs) => {
    const { join, world, until, clock } = await movingWorld(8000);
    world.isMoving = false;
    const { client } = await join({ socket: { delayMs: roundTripMs / 2 } });
    const joinedAtMs = clock.now();
    await until(() => client.entities.point.size === 8000);
    const budgetMs = (1000 * client.stats.bytesReceived) / 2 ** 18;
    expect(clock.now() - joinedAtMs).toBeLessThan(budgetMs + roundTripMs / 2 + 50);
  },
);
