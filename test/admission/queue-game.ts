// A lobby with a queue, and its tables. `rask serve --game` can run it.
import { createMatchmaker, defineGame, field } from "@rask/server";

export const lobby = defineGame({
  state: { waiting: field.uint(16), process: field.uint(32) },
  requests: {
    find: {
      args: {
        rating: field.uint(16),
        party: field.string({ maxBytes: 8 }),
        partySize: field.uint(4),
      },
      result: { ticket: field.string({ maxBytes: 128 }) },
    },
    giveUp: {},
  },
});

export const table = defineGame({ entities: { chair: { name: field.string({ maxBytes: 8 }) } } });

export const optionsWith = (matching) => ({
  authenticate: ({ token }) => ({ name: token }),
  limits: { maxHandshakesPerAddress: 1000, handshakesPerSecond: 1000, handshakeMs: 20_000 },
  kinds: {
    lobby: {
      game: lobby,
      roomCapacity: 1000,
      tickRate: 4,
      onRoom(room) {
        const createRoom = () => room.server.createRoom({ kind: "table", hidden: true });
        const queue = createMatchmaker(room, { size: 4, createRoom, ...matching });
        room.state.process = process.pid;
        room.on("tick", () => (room.state.waiting = queue.waiting));
        room.onRequest("giveUp", (_, player) => queue.leave(player));
        room.onRequest("find", async ({ rating, party, partySize }, player) => ({
          ticket: await queue.wait(player, { rating, ...(party && { party, partySize }) }),
        }));
      },
    },
    table: {
      game: table,
      roomCapacity: 4,
      tickRate: 4,
      onRoom: (room) => room.on("join", ({ user }) => room.spawn("chair", user)),
    },
  },
});

export default optionsWith({ range: 50, widenPerSecond: 400 });
