import { describe, expect, test } from "vitest";
import { cutSilently } from "../support/virtual-game.ts";
import { movingWorld } from "./moving-world.ts";

const link = { delayMs: 25, bytesPerSecond: 250_000 };

describe.for(["websocket", "datagram"])("on the %s lane", (lane) => {
  async function stalled(direction) {
    const world = await movingWorld(50);
    const { client, network } = await world.join({
      socket: link,
      lane: lane === "datagram" && link,
    });
    await world.advance(2000);
    for (const way of [network.websocket, network.datagrams]) {
      way.set({ loss: 1 }, direction);
      world.clock.schedule(1600, () => way.set({ loss: 0 }, direction));
    }
    return { ...world, client };
  }

  test("state stays fresh while only the uplink stalls", async () => {
    const { agesOf, client } = await stalled("outgoing");
    expect(Math.max(...(await agesOf(client, 3000)))).toBeLessThan(320);
  });

  test("after the downlink has stalled, its backlog is soon through", async () => {
    const { agesOf, advance, client } = await stalled("incoming");
    // A socket tries again within 200 ms.
    await advance(1600 + 200 + 150);
    expect(Math.max(...(await agesOf(client, 1000)))).toBeLessThan(120);
  });
});

describe.for([15_000, 2000, 60_000])("on the lane, with a silenceMs of %i", (silenceMs) => {
  async function onLane() {
    const world = await movingWorld(1, { tickRate: 10, limits: { silenceMs } });
    world.resources.set("level.bin", Uint8Array.of(1, 2, 3));
    const { client, network } = await world.join({ lane: link, load: [] });
    const causes = [];
    client.on("reconnecting", ({ code }) => causes.push(code));
    await world.advance(2 * silenceMs);
    expect([client.lane, causes]).toEqual(["datagram", []]);
    return { ...world, client, network, causes };
  }

  test.for([
    ["both ways", cutSilently],
    ["to the server", ({ websocket }) => websocket.links.outgoing.close()],
    ["to the client", ({ websocket }) => websocket.links.incoming.close()],
  ])("a WebSocket that dies %s is noticed and replaced", async ([, kill]) => {
    const { client, network, causes, advance, until } = await onLane();
    const { id } = client;
    kill(network);
    const loading = client.load("level.bin");
    await advance(silenceMs + 20);
    expect(causes).toEqual(["TIMEOUT"]);
    expect([...(await loading).data]).toEqual([1, 2, 3]);
    await until(() => client.lane === "datagram");
    expect([client.status, client.id]).toEqual(["connected", id]);
  });
});
