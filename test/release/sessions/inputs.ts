export const game = (field) => ({
  entities: { car: { x: field.int(10) } },
  input: { steer: field.int(4), brake: field.bool() },
  params: { seat: field.uint(3), name: field.string({ maxBytes: 12 }), fast: field.bool() },
});

export async function script({ serve, join, step, advance }) {
  await serve({
    // One tick for each step of the script.
    tickRate: 5,
    onRoom(room) {
      room.on("join", (player) => {
        const car = room.spawn("car", { owner: player.id, x: player.params.seat });
        room.on("tick", () => (car.x += player.nextInput()?.steer ?? 0));
      });
    },
  });
  const client = await join({ params: { seat: 5, name: "Zoë", fast: true } });

  const send = (steer) => client.sendInput({ steer, brake: steer < 0 });

  for (const steer of [1, -8, 7]) await step(() => send(steer));
  // The server runs dry in its first second, and has inputs to spare throughout the next.
  await advance(400);
  await step(() => [2, 3, 4, 5].forEach(send));
  for (const steer of [-1, -2, -3, -4]) await step(() => send(steer));
}
