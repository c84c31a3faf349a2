import { connect } from "@rask/client";
import { createRandom, VirtualClock } from "@rask/netsim";
import { createServer } from "@rask/server";
import { expect, test } from "vitest";
import { ClockDriver } from "../../packages/testing/src/clock-driver.ts";
import { MemoryLanes } from "../../packages/testing/src/memory-lanes.ts";
import { createNetwork } from "../../packages/testing/src/test-network.ts";
import { game } from "./moving-world.ts";

const ROUND_TRIP_MS = 100;
const WINDOW_BYTES = 8192;

/** Like SCTP with a small buffer, it drops what is over so many bytes for each round trip. */
function narrowed(transport, clock, counts) {
  return {
    open(host) {
      const lane = transport.open(host);
      let bytes = 0;
      const isFull = () => bytes >= WINDOW_BYTES;
      function send(packet) {
        const { length } = packet;
        if (isFull()) return void counts.dropped++;
        bytes += length;
        clock.schedule(ROUND_TRIP_MS, () => (bytes -= length));
        lane.send(packet);
      }
      return { ...lane, isFull, send };
    },
  };
}

test("a full lane is waited for, is used evenly, and is not taken for a lossy path", async () => {
  const clock = new VirtualClock();
  const [driver, lanes, random] = [new ClockDriver(clock), new MemoryLanes(), createRandom(1)];
  const counts = { dropped: 0 };
  const server = createServer({ game, clock, datagrams: narrowed(lanes.server, clock, counts) });
  await server.start();
  const accept = (socket, path) => server.accept(socket, { path });
  const parts = { clock, nextSeed: () => 1, lanes: lanes.client, accept };
  const { websocket, datagrams } = createNetwork(parts, { delayMs: ROUND_TRIP_MS / 2 });
  const options = { game, clock, WebSocket: websocket, datagrams };
  const client = await driver.settle(connect("ws://test.invalid", options));
  const advance = (durationMs) => driver.run(durationMs, () => false);
  await advance(1000);

  const [room] = server.rooms.values();
  const { stats } = room.players.get(client.id);
  const points = Array.from({ length: 500 }, () => room.spawn("point"));
  const jump = () => ({ x: random(), y: random(), setAtMs: clock.now() });
  room.on("tick", () => points.forEach((point) => Object.assign(point, jump())));
  room.setPriority(points[0], 20);
  await advance(2000);
  const before = stats.bytesSent;
  const updates = new Map();
  client.on("change", (_, { id }) => updates.set(id, (updates.get(id) ?? 0) + 1));
  await advance(3000);

  expect([client.lane, stats.packetsLost, counts.dropped]).toEqual(["datagram", 0, 0]);
  const capacity = (WINDOW_BYTES * 3000) / ROUND_TRIP_MS;
  expect((stats.bytesSent - before) / capacity).toBeGreaterThan(0.8);
  // Of 90 ticks. The budget has come down to the lane, so priorities count.
  expect(updates.get(points[0].id)).toBeGreaterThan(75);
  expect(Math.min(...points.map(({ id }) => updates.get(id) ?? 0))).toBeGreaterThan(20);
});
