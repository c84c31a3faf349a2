// The rules that only the server decides. Save this file, and the running game gets them.
import type { Player, Room, ServerOptions } from "@rask/server";
import { type Game, game, type Hero, RADIUS, step } from "./game.ts";
import { fits, HEIGHT, type Point, STARTS, WIDTH } from "./map.ts";

const GEM_POINTS = 1;
const HIT_POINTS = 3;

const touch = (a: Point, b: Point): boolean => Math.hypot(a.x - b.x, a.y - b.y) < RADIUS + 8;

function freeSpot(): Point {
  const spot = { x: Math.random() * WIDTH, y: Math.random() * HEIGHT };
  return fits(spot, RADIUS) ? spot : freeSpot();
}

function onRoom(room: Room<Game>): void {
  // After a reload this runs again, in a room that has its entities already.
  if (!room.restored) for (let count = 0; count < 5; count++) room.spawn("gem", freeSpot());

  room.on("join", ({ id, params }) => {
    const start = STARTS[(room.players.size - 1) % STARTS.length];
    room.spawn("hero", { ...start, name: params.name, owner: id });
  });

  // Shots move with their owner's inputs, so those of a player who has dropped would hang in the air.
  room.on("away", ({ id }) => {
    for (const shot of room.entities.shot.values()) if (shot.owner === id) room.despawn(shot);
  });

  room.on("tick", (seconds) => {
    for (const hero of room.entities.hero.values()) {
      const player = room.players.get(hero.owner!)!;
      const input = player.nextInput();
      if (!input) continue;
      step(hero, input, seconds, room);
      collectGems(room, hero);
      judgeShots(room, player, hero);
    }
  });
}

function collectGems(room: Room<Game>, hero: Hero): void {
  for (const gem of room.entities.gem.values()) {
    if (!touch(hero, gem)) continue;
    hero.score += GEM_POINTS;
    Object.assign(gem, freeSpot());
    room.teleport(gem);
  }
}

function judgeShots(room: Room<Game>, player: Player<Game>, shooter: Hero): void {
  const others = [...room.entities.hero.values()].filter((hero) => hero !== shooter);
  for (const shot of room.entities.shot.values()) {
    if (shot.owner !== player.id) continue;
    // Where the others were on the shooter's screen.
    const seen = room.rewind(player, others).find((other) => touch(other, shot));
    if (!seen) continue;
    const victim = room.entities.hero.get(seen.id)!;
    shooter.score += HIT_POINTS;
    Object.assign(victim, freeSpot());
    room.teleport(victim);
    room.despawn(shot);
    room.broadcast("news", { text: `${shooter.name} hit ${victim.name}!` });
  }
}

export default {
  game,
  onRoom,
  roomCapacity: 8,
  resources: { folder: "assets" },
  limits: { rewindMs: 500 },
} satisfies ServerOptions<Game>;
