// The soak's server. It has a process of its own, so that its memory can be measured.
import { createServer } from "@rask/server";
import { game, type Request, type Sample, Tally, TICK_RATE, TICKS_PER_EVENT } from "./soak-game.ts";

const events = new Tally();
let finished = false;
let errors = 0;

const server = createServer({
  game,
  tickRate: TICK_RATE,
  roomCapacity: Number(process.argv[2]),
  onError(error) {
    if (errors++ === 0) console.error(error);
  },
  onRoom(room) {
    const numbers = new Map<number, { sent: number; received: number }>();
    room.on("join", ({ id }) => numbers.set(id, { sent: 0, received: 0 }));
    room.on("leave", ({ id }) => numbers.delete(id));
    room.onEvent("count", ({ number }, { id }) => {
      const own = numbers.get(id)!;
      own.received = events.receive(number, own.received);
    });
    room.on("tick", () => {
      if (finished) return;
      for (const player of room.players.values()) {
        if ((room.tick + player.id) % TICKS_PER_EVENT !== 0) continue;
        player.send("count", { number: ++numbers.get(player.id)!.sent });
        events.sent++;
      }
    });
  },
});
const { url } = await server.listen();

function answer(request: Request): void {
  // Read before the collection, which could only flatter it.
  const rssBytes = process.memoryUsage.rss();
  if (request === "memory") gc!();
  if (request === "finish") finished = true;
  const { heapUsed, external } = process.memoryUsage();
  const { user, system } = process.cpuUsage();
  const { players, ticks } = server.stats();
  process.send!({
    url,
    atMs: performance.now(),
    events,
    players,
    ticks,
    errors,
    cpuMs: (user + system) / 1000,
    rssBytes,
    heapBytes: heapUsed + external,
  } satisfies Sample);
}

process.on("message", answer).on("disconnect", () => process.exit());
answer("memory");
