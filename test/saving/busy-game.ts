// A game that keeps account of all that it sends and hears, in what is saved with its room.
import { defineGame, field } from "@rask/server";

const pad = field.string({ maxBytes: 3000 });

/** `grown` has more of everything, and its events have other numbers and lengths. */
export const gameOf = (grown = false) =>
  defineGame({
    state: {
      ticks: field.uint(32),
      log: field.array(field.uint(32), { maxLength: 8 }),
      ...(grown && { era: field.uint(8) }),
    },
    entities: {
      hero: {
        x: field.int(24),
        gold: field.private(field.uint(32)),
        bag: field.map(field.uint(8), field.struct({ n: field.uint(32) }), { maxSize: 4 }),
      },
      spark: { born: field.uint(32), ...(grown && { heat: field.uint(8) }) },
      ...(grown && { aura: {} }),
    },
    events: {
      up: { n: field.uint(32), pad },
      down: { n: field.uint(32), pad, ...(grown && { more: field.string({ maxBytes: 2000 }) }) },
      ...(grown && { alarm: {} }),
    },
    requests: {
      earn: { args: { n: field.uint(32), saves: field.bool() }, result: { n: field.uint(32) } },
    },
    input: { n: field.uint(32) },
  });

export const move = (hero) => hero.x++;

export function optionsOf(grown = false) {
  return {
    game: gameOf(grown),
    admitOutdated: true,
    roomCapacity: 4,
    limits: { saveMs: 400, maxHandshakesPerAddress: 1000, handshakesPerSecond: 1000 },
    onRoom(room) {
      const { data, state } = room;
      data.accounts ??= new Map();
      const heroOf = ({ id }) => room.entities.hero.get(data.accounts.get(id).hero);
      room.on("join", ({ id }) => {
        const hero = room.spawn("hero", { owner: id }).id;
        data.accounts.set(id, { hero, up: [], down: 0, earned: [], inputs: [] });
      });
      room.onEvent("up", ({ n }, { id }) => data.accounts.get(id).up.push(n));
      room.onRequest("earn", async ({ n, saves }, player) => {
        data.accounts.get(player.id).earned.push(n);
        heroOf(player).gold++;
        heroOf(player).bag.set(n % 4, { n });
        if (saves) await room.save();
        return { n };
      });
      room.on("tick", () => {
        for (const player of room.players.values()) {
          const [account, input] = [data.accounts.get(player.id), player.nextInput()];
          if (input) move(heroOf(player), account.inputs.push(input.n));
          if (data.isOver || state.ticks % 3 > 0) continue;
          const n = ++account.down;
          player.send("down", {
            n,
            pad: "x".repeat(n % 5 ? 0 : 2500),
            more: "y".repeat(n % 2 ? 0 : 1500),
          });
        }
        if (data.isOver) return;
        if (state.log.length === 8) state.log.shift();
        state.log.push(++state.ticks);
        room.spawn("spark", { born: state.ticks });
        for (const spark of room.entities.spark.values())
          if (spark.born < state.ticks - 9) room.despawn(spark);
      });
    },
  };
}

export default optionsOf();
