import { createServer } from "@rask/server";
import { Crowd, CROWD_RATE, RADIUS_CM } from "../workload/crowd/crowd.ts";
import { game } from "../workload/crowd/rask-game.ts";
import { runServer } from "../workload/server-side.ts";
import type { Point } from "../workload/setup.ts";

function place(body: Point, xCm: number, yCm: number): void {
  body.x = xCm / 100;
  body.y = yCm / 100;
}

runServer(async ({ host, clients }, watch) => {
  const server = createServer({
    game,
    roomCapacity: clients,
    tickRate: CROWD_RATE,
    onRoom(room) {
      const crowd = watch("crowd", new Crowd(clients, () => room.spawn("body", {}), place));
      const readers: (() => void)[] = [];
      room.setInterest({ radius: RADIUS_CM / 100 });
      room.on("join", (player) => {
        const [, steer] = crowd.join(room.spawn("body", { owner: player.id }));
        readers.push(() => {
          const input = player.nextInput();
          if (input) steer(input.direction);
        });
      });
      room.on("tick", () => {
        for (const readInput of readers) readInput();
        crowd.step();
      });
    },
  });
  return (await server.listen({ host })).port;
});
