import { createServer } from "@rask/server";
import { game } from "../workload/rask-game.ts";
import { RESOURCE_NAME, resourceOf } from "../workload/resource.ts";
import { runServer } from "../workload/server-side.ts";
import { TICK_RATE } from "../workload/setup.ts";

runServer(async ({ host, roomSize, entities, datagrams, resourceBytes }, openWorld) => {
  const server = createServer({
    game,
    roomCapacity: roomSize,
    tickRate: TICK_RATE,
    datagrams: datagrams ? (await import("@rask/webrtc/server")).webrtc({ host }) : undefined,
    onRoom(room) {
      if (!entities) return;
      const world = openWorld(room.name, (_, start) => room.spawn("point", start));
      room.on("tick", () => world.step());
    },
  });
  if (resourceBytes) server.resources.set(RESOURCE_NAME, resourceOf(resourceBytes));
  return (await server.listen({ host })).port;
});
