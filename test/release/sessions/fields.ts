// The names are out of order, and "Wall" sorts before "coin" only by code unit.
export const game = (field) => ({
  state: { round: field.uint(5), phase: field.enum(["wait", "play", "over"]) },
  entities: {
    hero: {
      x: field.fixed({ min: -100, max: 100, step: 0.25 }),
      alive: field.bool(),
      score: field.uint(32),
      mood: field.int(7),
      speed: field.float32(),
      heading: field.angle(),
      tilt: field.angle(3),
      team: field.enum(["red", "blau", "grün", "gold"]),
      only: field.enum(["one"]),
      name: field.string({ maxBytes: 20 }),
      badge: field.bytes({ maxBytes: 4 }),
      path: field.list(field.int(4), { maxLength: 4 }),
      tags: field.list(field.string({ maxBytes: 5 }), { maxLength: 3 }),
      target: field.ref(),
      gold: field.private(field.uint(10)),
    },
    coin: { worth: field.fixed({ min: 0, max: 0.7, step: 0.1 }) },
    // In floating point this is a little under 8 steps, which would take one bit fewer.
    Wall: { height: field.fixed({ min: 0.4, max: 1.2, step: 0.1 }) },
  },
});

export async function script({ serve, join, step }) {
  const server = await serve();
  const ann = await join();
  const bob = await join();
  const room = server.rooms.get("arena");
  let coin, wall, hero;

  await step(() => {
    Object.assign(room.state, { round: 17, phase: "over" });
    coin = room.spawn("coin", { worth: 0.7 });
    wall = room.spawn("Wall", { height: 1.2 });
    hero = room.spawn("hero", {
      owner: ann.id,
      x: -12.75,
      alive: true,
      score: 4_000_000_000,
      mood: -64,
      speed: -1.5,
      heading: Math.PI / 2,
      tilt: -Math.PI / 4,
      team: "grün",
      name: "Åse 🦊",
      badge: Uint8Array.of(0, 128, 255),
      path: [-8, 0, 7, 1],
      tags: ["a", "", "bc"],
      target: coin.id,
      gold: 1000,
    });
  });
  await step(() => {
    Object.assign(hero, { x: 100, alive: false, mood: 63, path: [], target: null });
    coin.worth = 0.2;
    room.state.round = 18;
  });
  await step(() => (hero.gold = 5));
  await step(() => {
    hero.x = -100;
    room.teleport(hero);
  });
  await step(() => (hero.owner = bob.id));
  await step(() => {
    room.despawn(wall);
    room.despawn(coin);
  });
}
