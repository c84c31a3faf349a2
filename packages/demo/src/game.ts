// What both ends share: the game's definition, and the rules that a client predicts.
import { defineGame, type Entity, field, type InputOf, type StepRoom } from "@rask/replication";
import { MAX_CHAT_BYTES, MAX_NAME_BYTES } from "./text.ts";

export const WIDTH = 960;
export const HEIGHT = 600;
/** Pixels a second. */
export const SPEED = 220;
export const THROW_RANGE = 400;
export const WINNING_SCORE = 20;
const RELOAD_TICKS = 20;
const HIT_RADIUS = 30;
/** Pixels a tick. With more than `HIT_RADIUS`, a snowball could pass through a fox. */
const SNOWBALL_STRIDE = 25;
export const FLIGHT_TICKS = THROW_RANGE / SNOWBALL_STRIDE;

/** The bits of `status`, in a fox and in a plain client's state. */
export const FACING_LEFT = 1;
export const WALKING = 2;

/** The players' colours, in the order of the fox's skins. */
export const COLORS = [
  "#2fb5f0",
  "#f2548b",
  "#46c97c",
  "#a277f5",
  "#f7c531",
  "#22c7bd",
  "#ec4a3f",
  "#8794ad",
];

const x = field.fixed({ min: 0, max: WIDTH, step: 0.25 });
const y = field.fixed({ min: 0, max: HEIGHT, step: 0.25 });
const axis = field.fixed({ min: -1, max: 1, step: 0.125 });
const name = field.string({ maxBytes: MAX_NAME_BYTES });
const text = field.string({ maxBytes: MAX_CHAT_BYTES });

export const game = defineGame({
  params: { name },
  input: { x: axis, y: axis, throwing: field.bool(), aim: field.angle() },
  entities: {
    fox: {
      x,
      y,
      status: field.uint(2),
      reloadTicks: field.uint(5),
      dazedTicks: field.uint(5),
      name,
      color: field.uint(3),
      score: field.uint(8),
    },
    coin: { x, y },
    // It may fly beyond the field.
    snowball: {
      x: field.float32(),
      y: field.float32(),
      aim: field.angle(),
      age: field.uint(5),
      by: field.ref(),
    },
  },
  events: {
    rename: { name },
    say: { text },
    said: { by: field.ref(), text },
    struck: { by: field.ref(), fox: field.ref() },
    won: { by: field.ref() },
    // Only the sender of a packet learns that it was lost, so the server tells what it has seen.
    downlink: { lossRate: field.float32(), repairs: field.uint(32) },
  },
});

export type Game = typeof game;
export type Input = InputOf<Game>;

export interface Point {
  readonly x: number;
  readonly y: number;
}

type Fox = Entity<Game, "fox">;

/** Applies one input. The server runs it, and the fox's owner runs it ahead of the server. */
export function step(fox: Fox, input: Input, seconds: number, room: StepRoom<Game>): void {
  for (const ball of room.entities.snowball.values()) {
    if (ball.by !== fox.id) continue;
    if (++ball.age > FLIGHT_TICKS) room.despawn(ball);
    else Object.assign(ball, along(ball, ball.aim, SNOWBALL_STRIDE));
  }

  // Timers count inputs, not time, so that a replay ends where the server does.
  fox.reloadTicks = Math.max(0, fox.reloadTicks - 1);
  fox.dazedTicks = Math.max(0, fox.dazedTicks - 1);
  fox.status &= ~WALKING;
  if (fox.dazedTicks > 0) return;

  const push = Math.sqrt(input.x * input.x + input.y * input.y);
  const stride = (SPEED * seconds) / Math.max(1, push);
  fox.x += input.x * stride;
  fox.y += input.y * stride;
  if (push > 0) fox.status |= WALKING;
  const throws = input.throwing && fox.reloadTicks === 0;
  if (throws) {
    fox.reloadTicks = RELOAD_TICKS;
    room.spawn("snowball", { x: fox.x, y: fox.y, aim: input.aim, by: fox.id, owner: fox.owner });
  }

  const facing = throws ? Math.cos(input.aim) : input.x;
  if (facing < 0) fox.status |= FACING_LEFT;
  if (facing > 0) fox.status &= ~FACING_LEFT;
}

/** The fox that a snowball touches, other than its thrower. */
export function struckBy<T extends Point & { readonly id: number }>(
  ball: Point & { readonly by: number | null },
  foxes: Iterable<T>,
): T | undefined {
  return nearest(
    ball,
    [...foxes].filter((fox) => fox.id !== ball.by && distance(ball, fox) < HIT_RADIUS),
  );
}

export function nearest<T extends Point>(from: Point, points: Iterable<T>): T | undefined {
  return [...points].sort((a, b) => distance(from, a) - distance(from, b))[0];
}

export function distance(from: Point, to: Point): number {
  return Math.hypot(to.x - from.x, to.y - from.y);
}

export function angleTo(from: Point, to: Point): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

export function along(from: Point, angle: number, length: number): Point {
  return { x: from.x + Math.cos(angle) * length, y: from.y + Math.sin(angle) * length };
}
