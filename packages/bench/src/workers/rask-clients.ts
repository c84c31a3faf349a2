import { connect } from "@rask/client";
import { runClients } from "../workload/client-side.ts";
import { game } from "../workload/rask-game.ts";
import { RESOURCE_NAME } from "../workload/resource.ts";

runClients(async ({ host, datagrams }, port, room, onState) => {
  const client = await connect(`ws://${host}:${port}`, {
    game,
    room,
    load: [],
    datagrams: datagrams ? (await import("@rask/webrtc/client")).webrtc() : undefined,
  });
  client.on("playerState", (_, { x, y, status }) => onState(x, y, status));
  client.on("error", (error) => console.error(error));
  return {
    send: (x, y, status) => client.setState({ x, y, status }),
    entities: () => client.entities.point.values(),
    onDatagrams: () => client.lane === "datagram",
    roundTripMs: () => client.stats.roundTripMs,
    download: async () => (await client.load(RESOURCE_NAME)).data,
  };
});
