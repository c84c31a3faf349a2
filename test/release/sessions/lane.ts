import { TICK_MS } from "../stage/play.ts";

export const game = (field) => ({ state: { count: field.uint(8) } });

export async function script({ network, serve, join, step, advance }) {
  const server = await serve({ datagrams: network.transport("server") });
  const client = await join({ datagrams: network.transport("client") });
  const room = server.rooms.get("arena");
  await advance(4 * TICK_MS);

  // The first loss starts the copies, and a copy makes up for the second.
  for (let count = 1; count <= 7; count++) {
    if (count === 2 || count === 6) for (const end of ["client", "server"]) network.loseNext(end);
    room.state.count = count;
    client.setState({ x: count, y: 0, status: 0 });
    await advance(TICK_MS);
  }
  // Long enough for probes, and for the signal that keeps the WebSocket open.
  await advance(5000);
  await step(() => network.closeLane("client"));
  await step(() => (room.state.count = 8));
}
