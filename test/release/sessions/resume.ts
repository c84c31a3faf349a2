export const game = (field) => ({
  state: { round: field.uint(8), map: field.uint(8) },
  events: { count: { n: field.uint(8) } },
});

export async function script({ network, serve, join, step, advance }) {
  const server = await serve();
  await join();
  const client = await join({ token: "key" });
  const room = server.rooms.get("arena");
  const player = room.players.get(client.id);

  await step(() => {
    Object.assign(room.state, { round: 1, map: 9 });
    for (const n of [1, 2, 3]) player.send("count", { n });
    for (const n of [11, 12]) client.send("count", { n });
  });
  await step(() => {
    network.cut(300);
    room.state.round = 2;
    player.send("count", { n: 4 });
    client.send("count", { n: 13 });
  });
  await advance(400);

  const reloaded = await join({ resumeToken: client.resumeToken });
  await step(() => {
    player.send("count", { n: 5 });
    reloaded.send("count", { n: 14 });
  });
}
