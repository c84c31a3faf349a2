import type { Room } from "@rask/server";
import { along, angleTo, distance, type Game, nearest, THROW_RANGE, WALKING } from "../game.ts";
import { act, type Fox, spawnFox } from "./rules.ts";

/** Slower than a player, so that it can be beaten. */
const PACE = 0.55;
const THROWS_PER_SECOND = 0.2;

/** Keeps a lone player company. The bot takes no seat, and goes when a second player comes. */
export function addBot(room: Room<Game>): void {
  // A restored room may have it already.
  let bot: Fox | undefined = [...room.entities.fox.values()].find(({ owner }) => !owner);

  const follow = (): void => {
    if (room.players.size === 1) bot ??= spawnFox(room, "Bot");
    else if (bot) bot = void room.despawn(bot);
  };
  room.on("join", follow);
  room.on("leave", follow);

  room.on("tick", (seconds) => {
    const coin = bot && nearest(bot, room.entities.coin.values());
    if (!bot || !coin) return;
    const rival = [...room.entities.fox.values()].find((fox) => fox !== bot) ?? bot;
    // It leaves alone a visitor who stands still to read the panel.
    const isFairGame = (rival.status & WALKING) !== 0 && distance(bot, rival) < THROW_RANGE;
    const input = {
      ...along({ x: 0, y: 0 }, angleTo(bot, coin), PACE),
      throwing: rival !== bot && isFairGame && Math.random() < THROWS_PER_SECOND * seconds,
      aim: angleTo(bot, rival) + (Math.random() - 0.5) * 0.4,
    };
    act(room, bot, input, seconds);
  });
}
