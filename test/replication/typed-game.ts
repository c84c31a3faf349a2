// Compiled by types.test.ts, never run. Each marked line must be an error, and no other.
import { connect } from "@rask/client";
import { createServer, defineGame, field, type InputOf } from "@rask/server";

const game = defineGame({
  state: { phase: field.enum(["lobby", "play"]) },
  entities: {
    coin: { x: field.float32(), tags: field.list(field.uint(4), { maxLength: 3 }) },
    hero: { x: field.float32(), ammo: field.private(field.uint(8)), target: field.ref() },
  },
  events: { chat: { text: field.string({ maxBytes: 200 }) } },
  unreliable: ["chat"],
  input: { jump: field.bool() },
  params: { name: field.string({ maxBytes: 40 }) },
});

// @ts-expect-error no such event
defineGame({ events: { chat: {} }, unreliable: ["shout"] });
// @ts-expect-error no such part
defineGame({ entity: {} });

function step(hero: { x: number }, input: InputOf<typeof game>, seconds: number): void {
  if (input.jump) hero.x += seconds;
}

createServer({
  game,
  authenticate: async ({ token }) => (token ? { account: token } : undefined),
  onRoom(room) {
    const coin = room.spawn("coin", { x: 1, tags: [1] });
    const hero = room.spawn("hero", { owner: 1, target: coin.id });
    hero.ammo++;
    room.state.phase = "play";
    room.setInterest((player, type, entity) => type !== "coin" || entity.tags.includes(player.id));
    room.setInterest((player) => player.away);
    room.on("join", (player) => player.user.account + player.params.name.trim());
    room.onEvent("chat", (event, player) => {
      room.broadcast("chat", event, { except: player });
      step(hero, player.nextInput()!, 1);
      return room.rewind(player, room.entities.coin.values())[0]?.tags;
    });
    room.checkState((state) => state.x > 0);
    // @ts-expect-error no such entity
    room.spawn("dragon");
    // @ts-expect-error no such field
    room.spawn("coin", { z: 1 });
    // @ts-expect-error wrong type
    coin.x = "1";
    // @ts-expect-error a list is replaced, not changed
    coin.tags.push(1);
    // @ts-expect-error an id is fixed
    coin.id = 1;
    // @ts-expect-error not in the enum
    room.state.phase = "over";
    // @ts-expect-error a field is missing
    room.broadcast("chat", {});
    // @ts-expect-error no such notice
    room.on("joined", () => {});
  },
});

const client = await connect("ws://127.0.0.1", { game, params: { name: "Ann" } });
const hero = client.entities.hero.get(1)!;
client.predict(hero, step);
client.predict(hero, (mine, input) => void (mine.ammo -= +input.jump));
client.on("spawn", (type, entity) => (type === "coin" ? entity.tags : entity.target));
client.on("change", (type, entity, fields) => type === "hero" && fields.length + entity.x);
client.on("despawn", () => {});
client.on("despawn", (type) => type);
client.on("change", (type, entity) => type === "coin" && entity.tags);
client.onEvent("chat", ({ text }) => text.trim() + client.interpolated(hero).x);
// @ts-expect-error a client only reads
hero.x = 1;
// @ts-expect-error only the owner has a private field
hero.ammo.toFixed();
// @ts-expect-error no such event
client.send("shout", { text: "" });
// @ts-expect-error wrong type
client.sendInput({ jump: 1 });
// @ts-expect-error no such parameter
await connect("ws://127.0.0.1", { game, params: { nick: "Ann" } });
// @ts-expect-error without a game there are no events
(await connect("ws://127.0.0.1")).send("chat", { text: "" });
