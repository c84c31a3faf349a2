import { connect } from "@rask/client";
import { runCrowdClients } from "../workload/crowd/client-side.ts";
import { game } from "../workload/crowd/rask-game.ts";

runCrowdClients(async ({ host }, port, onUpdates) => {
  const client = await connect(`ws://${host}:${port}`, { game, room: "crowd", load: [] });
  client.on("spawn", () => onUpdates(1));
  client.on("change", () => onUpdates(1));
  client.on("error", (error) => console.error(error));
  return {
    steer: (direction) => client.sendInput({ direction }),
    inView: () => client.entities.body.size,
    bodies: () =>
      Array.from(client.entities.body.values(), ({ x, y }) => ({
        x: Math.round(100 * x),
        y: Math.round(100 * y),
      })),
  };
});
