import { createServer, type ServerStats } from "@rask/server";
import { game } from "../workload/rask-game.ts";
import { RESOURCE_NAME, resourceOf } from "../workload/resource.ts";
import { runServer } from "../workload/server-side.ts";
import { TICK_RATE } from "../workload/setup.ts";
import { World } from "../workload/world.ts";

let stats: () => ServerStats;

runServer(
  async (setup, watch) => {
    const { host, roomSize, entities, datagrams, resourceBytes } = setup;
    const server = createServer({
      game,
      roomCapacity: roomSize,
      tickRate: TICK_RATE,
      datagrams: datagrams ? (await import("@rask/webrtc/server")).webrtc({ host }) : undefined,
      onRoom(room) {
        if (!entities) return;
        const world = new World(setup, (_, start) => room.spawn("point", start));
        watch(room.name, world);
        room.on("tick", () => world.step());
      },
    });
    stats = () => server.stats();
    if (resourceBytes) server.resources.set(RESOURCE_NAME, resourceOf(resourceBytes));
    return (await server.listen({ host })).port;
  },
  () => stats(),
);
