// A light game that keeps account of events and requests. `rask serve --game` can run it.
import { defineGame, field } from "@rask/server";

const n = field.uint(32);

export const game = defineGame({
  state: { process: n },
  entities: { account: { up: n, down: n, earned: n, faults: n } },
  events: { up: { n }, down: { n } },
  requests: { earn: { args: { n } }, stop: {} },
});

export default {
  game,
  roomCapacity: 4,
  tickRate: 10,
  limits: {
    maxHandshakesPerAddress: 1000,
    handshakeMs: 20_000,
    storeMs: 20_000,
    shutdownMs: 20_000,
  },
  onRoom(room) {
    const accountOf = ({ id }) =>
      [...room.entities.account.values()].find(({ owner }) => owner === id);
    room.state.process = process.pid;
    room.on("join", ({ id }) => room.spawn("account", { owner: id }));
    room.onEvent("up", (event, player) => {
      if (event.n !== ++accountOf(player).up) accountOf(player).faults++;
    });
    room.onRequest("earn", async (args, player) => {
      accountOf(player).earned++;
      (room.data[player.id] ??= new Set()).add(args.n);
      await room.save();
    });
    room.onRequest("stop", () => void (room.data.isOver = true));
    room.every(200, () => {
      if (room.data.isOver) return;
      for (const player of room.players.values())
        player.send("down", { n: ++accountOf(player).down });
    });
  },
};
