// Compiled by types.test.ts, never run. Each marked line must be an error, and no other.
import { connect } from "@rask/client";
import { createServer, defineGame, field, type InputOf, type ValueOf } from "@rask/server";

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

const item = field.struct({ kind: field.enum(["sword", "bow"]), damage: field.uint(8) });
const nested = defineGame({
  entities: {
    hero: {
      bag: field.array(item, { maxLength: 9 }),
      skills: field.map(field.enum(["fire", "ice"]), field.uint(8), { maxSize: 2 }),
      pet: field.optional(item),
      look: field.json<{ hats: string[] }>({ maxBytes: 99 }),
      ammo: field.groupOnly(field.uint(8)),
    },
  },
  requests: { drop: { args: { at: field.uint(8) }, result: { item } }, pass: {} },
});

// @ts-expect-error a struct is no key
field.map(item, item, { maxSize: 2 });

createServer({
  game: nested,
  onRoom(room) {
    const hero = room.spawn("hero", { bag: [{ kind: "bow", damage: 1 }] });
    hero.bag[0]!.damage += hero.skills.get("fire") ?? hero.ammo;
    hero.look = { hats: [...(hero.look?.hats ?? []), "red"] };
    room.setInterest({ radius: 9, filter: (_, type, it) => type === "hero" && !it.pet });
    room.onRequest("drop", async ({ at }) => ({ item: hero.bag[at]! }));
    room.onRequest("drop", ({ at }) => ({ item: { kind: "bow", damage: at } }));
    room.onRequest("drop", async () => ({ item: { kind: "bow", damage: 1 } }));
    room.onRequest("pass", () => {});
    // @ts-expect-error a member is missing
    hero.bag.push({ kind: "bow" });
    // @ts-expect-error no such key in the enum
    hero.skills.set("wind", 1);
    // @ts-expect-error it may be null
    hero.pet.damage++;
    hero.pet = { kind: "bow", damage: 1 } satisfies ValueOf<typeof item>;
    // @ts-expect-error JSON is replaced, not changed
    hero.look.hats.push("blue");
    // @ts-expect-error the result is missing
    room.onRequest("drop", () => {});
  },
});

const asker = await connect("ws://127.0.0.1", { game: nested });
const seen = asker.entities.hero.get(1)!;
(await asker.request("drop", { at: 1 }, { timeoutMs: 9 })).item.damage.toFixed();
// @ts-expect-error a client only reads, at any depth
seen.bag[0]!.damage++;
// @ts-expect-error and in a Map
seen.skills.clear();
// @ts-expect-error only the group has it
seen.ammo.toFixed();
// @ts-expect-error no such request
await asker.request("take", {});
// @ts-expect-error wrong type
await asker.request("drop", { at: "1" });
await asker.request("pass");
// @ts-expect-error options come after the arguments
await asker.request("pass", { timeoutMs: 9 });
