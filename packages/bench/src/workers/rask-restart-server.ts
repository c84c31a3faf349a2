import { redisCluster, redisStore } from "@rask/redis";
import { createServer } from "@rask/server";
import { answerCalls } from "../harness/calls.ts";
import { restartGame } from "../workload/restart-game.ts";

let close: () => Promise<void>;

const calls = {
  async start(port: number, url: string): Promise<void> {
    const server = createServer({
      game: restartGame,
      roomCapacity: 4,
      cluster: redisCluster({ url, publicUrl: `ws://127.0.0.1:${port}` }),
      store: redisStore({ url }),
      onRoom(room) {
        room.on("join", ({ id }) => room.spawn("hero", { owner: id }));
        room.on("tick", () => {
          room.state.tick++;
          for (const hero of room.entities.hero.values())
            hero.x = hero.y = Math.sin(room.tick / 30 + hero.id);
        });
        room.every(200, () =>
          room.broadcast("count", { n: (room.data.n = (room.data.n ?? 0) + 1) }),
        );
      },
    });
    close = () => server.close({ graceMs: 25_000 });
    await server.listen({ port });
  },
  close: (): Promise<void> => close(),
};

export type RestartServerCalls = typeof calls;
answerCalls(calls);
