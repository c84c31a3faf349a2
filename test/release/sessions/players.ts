export async function script({ serve, join, step, advance, settle }) {
  const server = await serve();
  const ann = await join();
  await join();
  const player = server.rooms.get("arena").players.get(ann.id);

  await step(() => ann.setState({ x: 1.5, y: -2.25, status: 0x80000001 }));
  await step(() => ann.setState({ x: 3, y: -2.25, status: 0x80000001 }));
  await step(() => ann.setState({ x: 500, y: 600, status: 2 }, { teleport: true }));
  // The release takes no option, and never makes this a jump.
  await step(() => player.setState({ x: 10, y: 20, status: 4 }, { teleport: false }));
  await step(() => ann.setState({ x: 11, y: 20, status: 4 }));
  await settle(ann.close());
  await advance(200);
}
