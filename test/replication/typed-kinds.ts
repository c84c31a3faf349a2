// Compiled by types.test.ts, and never run.
import {
  createMatchmaker,
  createServer,
  defineGame,
  defineKind,
  type Entity,
  field,
  type InputOf,
  type StepRoom,
  type Room,
  type Server,
  type ServerOptions,
} from "@rask/server";
import { createTestServer } from "@rask/testing";

const lobby = defineGame({
  state: { waiting: field.uint(8) },
  requests: { find: { result: { ticket: field.string({ maxBytes: 64 }) } } },
});
const table = defineGame({
  entities: { card: { rank: field.uint(4) } },
  params: { password: field.string({ maxBytes: 8 }) },
});

const server = createServer({
  authenticate: ({ token }) => token !== undefined && { name: token, rating: 1000 },
  kinds: {
    lobby: {
      game: lobby,
      onRoom(room) {
        const queue = createMatchmaker(room, {
          size: 2,
          createRoom: () => room.server.createRoom({ kind: "table" }),
        });
        room.onRequest("find", async (_, player) => ({
          ticket: await queue.wait(player, { rating: player.user.rating }),
        }));
        room.state.waiting = queue.waiting;
        // @ts-expect-error -- That is the other kind's.
        room.spawn("card");
      },
    },
    table: defineKind({
      game: table,
      loadRoom: async ({ name }) => ({ password: name }),
      onRoom(room, loaded) {
        room.checkJoin(({ params }) => params.password === loaded.password);
        room.spawn("card", { rank: 3 });
        // @ts-expect-error -- loadRoom returns no such thing.
        void loaded.stake;
      },
    }),
  },
});

const handle = await server.createRoom({ kind: "table" });
await handle.reserve({ user: { name: "Ada", rating: 1 } });
// @ts-expect-error -- This server's players have a user.
await handle.reserve();
// @ts-expect-error -- There is no such kind.
await server.createRoom({ kind: "tabel" });

createServer({
  game: table,
  authenticate: ({ params }) => params.password?.length === 8,
  loadRoom: async () => 7,
  onRoom(room, rank) {
    room.spawn("card", { rank });
    void room.reserve({ user: true });
  },
});

const test = await createTestServer({ kinds: { lobby: { game: lobby }, table: { game: table } } });
const client = await test.connect({ kind: "table" });
client.each("card", (card) => card.rank.toFixed());
// @ts-expect-error -- There is no such type.
client.each("cart", () => {});
test.cut(client);
await (await test.server.createRoom({ kind: "lobby" })).reserve();

// Programs that name only the game and the user.
declare const options: ServerOptions<typeof table, { name: string }>;
const named: Server<typeof table, { name: string }> = createServer<typeof table, { name: string }>(
  options,
);
options.onRoom?.(named.rooms.get("r")!);
export const anyUser: Room<typeof table> | undefined = named.rooms.get("r");

// One step for both ends.
const arena = defineGame({
  entities: { hero: { x: field.float32() }, shot: { x: field.float32() } },
  input: { fire: field.bool() },
});
function step(
  hero: Entity<typeof arena, "hero">,
  input: InputOf<typeof arena>,
  _: number,
  room: StepRoom<typeof arena>,
): void {
  if (input.fire) room.despawn(room.spawn("shot", { x: hero.x, owner: hero.owner }));
}
createServer({ game: arena, onRoom: (room) => step(room.spawn("hero"), { fire: true }, 1, room) });
const player = await (
  await createTestServer({ game: arena })
).connect({ extrapolateMs: { shot: 100 } });
player.each("hero", (hero) => player.predict(hero, step, { room: true }));
// @ts-expect-error -- It must ask for the room.
player.each("hero", (hero) => player.predict(hero, step));
player.on("appear", (type, entity) => type === "shot" && entity.x + player.drawn.shot.size);
