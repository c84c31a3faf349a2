// The game's definition, and the part of its rules that the page predicts. Both ends import it.
import { defineGame, field, type InputOf, type StepRoom } from "@rask/client";
import type { Entity } from "@rask/server";
import { fits } from "./map.ts";

export const RADIUS = 15;
const SPEED = 240;
const SHOT_SPEED = 600;
const RELOAD_TICKS = 10;

const position = field.fixed({ min: 0, max: 4096, step: 0.25 });
const name = field.string({ maxBytes: 48 });

export const game = defineGame({
  params: { name },
  input: { x: field.int(2), y: field.int(2), angle: field.angle(), shoots: field.bool() },
  entities: {
    hero: {
      x: position,
      y: position,
      angle: field.angle(),
      name,
      score: field.uint(16),
      reload: field.private(field.uint(8)),
    },
    shot: { x: position, y: position, angle: field.angle() },
    gem: { x: position, y: position },
  },
  events: { news: { text: field.string({ maxBytes: 120 }) } },
});

export type Game = typeof game;
export type Hero = Entity<Game, "hero">;

/** Applies one input. It must depend on its arguments alone, since the page runs it again and again. */
export function step(
  hero: Hero,
  input: InputOf<Game>,
  seconds: number,
  room: StepRoom<Game>,
): void {
  const pace = (SPEED * seconds) / (input.x && input.y ? Math.SQRT2 : 1);
  const [x, y] = [hero.x + Math.sign(input.x) * pace, hero.y + Math.sign(input.y) * pace];
  if (fits({ x, y: hero.y }, RADIUS)) hero.x = x;
  if (fits({ x: hero.x, y }, RADIUS)) hero.y = y;
  hero.angle = input.angle;

  for (const shot of room.entities.shot.values()) {
    if (shot.owner !== hero.owner) continue;
    shot.x += Math.cos(shot.angle) * SHOT_SPEED * seconds;
    shot.y += Math.sin(shot.angle) * SHOT_SPEED * seconds;
    if (!fits(shot, 2)) room.despawn(shot);
  }

  if (hero.reload > 0) {
    hero.reload--;
  } else if (input.shoots) {
    hero.reload = RELOAD_TICKS;
    room.spawn("shot", { x: hero.x, y: hero.y, angle: hero.angle, owner: hero.owner });
  }
}
