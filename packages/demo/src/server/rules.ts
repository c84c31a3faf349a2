// The server's side of the game.
import type { Entity, Player, Room } from "@rask/server";
import { along, COLORS, distance, FLIGHT_TICKS, HEIGHT, step, struckBy, WIDTH } from "../game.ts";
import { type Game, type Input, type Point, WALKING, WINNING_SCORE } from "../game.ts";
import { freeName } from "./names.ts";

export type Fox = Entity<Game, "fox">;

const COINS = 7;
const REACH = 30;
const DAZED_TICKS = 24;
const KNOCKBACK = 28;

export function playCoins(room: Room<Game>): void {
  const thrownAt = new WeakMap<object, number>();
  room.on("join", (player) => {
    if (!player.plain) spawnFox(room, player.params.name, player);
  });
  room.on("away", (player) => {
    foxOf(room, player)!.status &= ~WALKING;
  });

  room.on("tick", (seconds) => {
    for (const player of room.players.values()) {
      const [fox, input] = [foxOf(room, player), player.nextInput()];
      if (fox && input) act(room, fox, input, seconds, player);
      // A hidden tab sends few inputs and a plain client none, but their foxes must recover too.
      else if (fox?.dazedTicks) fox.dazedTicks--;
    }
    meltStrays(room, thrownAt);
    for (const fox of room.entities.fox.values()) collect(room, fox);
    while (room.entities.coin.size < COINS) room.spawn("coin", somewhere());
  });
}

export function act(
  room: Room<Game>,
  fox: Fox,
  input: Input,
  seconds: number,
  player?: Player<Game>,
): void {
  step(fox, input, seconds, room);
  for (const ball of room.entities.snowball.values()) {
    if (ball.by !== fox.id) continue;
    // The player sees its snowball among a picture of the past, so that is where it flies.
    const foxes = room.entities.fox.values();
    const seen = struckBy(ball, player ? room.rewind(player, foxes) : foxes);
    if (!seen) continue;
    room.despawn(ball);
    room.broadcast("struck", { by: fox.id, fox: seen.id });
    daze(room, room.entities.fox.get(seen.id)!, ball.aim);
  }
}

function daze(room: Room<Game>, victim: Fox, aim: number): void {
  if (victim.dazedTicks > 0) return;
  Object.assign(victim, along(victim, aim, KNOCKBACK), { dazedTicks: DAZED_TICKS });
  if (victim.score === 0) return;
  victim.score--;
  room.spawn("coin", along(victim, aim, -2.5 * REACH));
}

/** A snowball flies by its thrower's inputs. Without them it would hang in the air. */
function meltStrays(room: Room<Game>, thrownAt: WeakMap<object, number>): void {
  for (const ball of room.entities.snowball.values()) {
    if (!thrownAt.has(ball)) thrownAt.set(ball, room.tick);
    if (room.tick - thrownAt.get(ball)! > 3 * FLIGHT_TICKS) room.despawn(ball);
  }
}

function collect(room: Room<Game>, fox: Fox): void {
  for (const coin of room.entities.coin.values()) {
    if (distance(fox, coin) > REACH) continue;
    room.despawn(coin);
    if (++fox.score < WINNING_SCORE) continue;
    room.broadcast("won", { by: fox.id });
    for (const each of room.entities.fox.values()) each.score = 0;
  }
}

export function spawnFox(room: Room<Game>, name: string, player?: Player<Game>): Fox {
  const taken = Array.from(room.entities.fox.values(), (fox) => fox.color);
  const color = COLORS.findIndex((_, index) => !taken.includes(index));
  return room.spawn("fox", {
    ...somewhere(),
    name: freeName(room, name),
    color,
    owner: player?.id,
  });
}

export function foxOf(room: Room<Game>, player: Player<Game>): Fox | undefined {
  return [...room.entities.fox.values()].find((fox) => fox.owner === player.id);
}

function somewhere(): Point {
  return { x: 40 + Math.random() * (WIDTH - 80), y: 40 + Math.random() * (HEIGHT - 80) };
}
