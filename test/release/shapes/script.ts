import { createRandom } from "@rask/netsim";
import { play, TICK_MS } from "../stage/play.ts";
import { today } from "../versions/today.ts";
import { chanceOf } from "./chance.ts";
import { game, olderGame } from "./game.ts";
import { Ledger } from "./ledger.ts";
import { runRoom } from "./rules.ts";

const LOSS = 0.3;

/**
 * Plays the game with today's code: one client on the WebSocket, an outdated one, and one that loses
 * datagrams, is cut off amid pieces, and at last reloads while a request runs.
 */
export async function playShapes(seed, busyTicks, rewrite) {
  const random = createRandom(seed);
  const chance = chanceOf(random);
  const ledger = new Ledger(game);
  const faults = [];
  let lastTick, tickOfReload;

  async function script({ network, serve, join, step, advance, settle }) {
    let isBusy = false;
    const server = await serve({
      admitOutdated: true,
      roomCapacity: 3,
      datagrams: network.transport("server"),
      // Enough for `long-events`.
      limits: { maxMessageBytes: 300_000 },
      onError: (error) => {
        if (error.code !== "NO_HANDLER" && error.message !== "the password") faults.push(error);
      },
      onRoom: (room) => runRoom(room, chance, ledger, () => isBusy),
    });
    const parcel = () => chance.values(game.params);
    const ann = await join({ params: parcel() });
    const old = await join({ game: olderGame, params: { look: ["old"] } });
    const bob = await join({ params: parcel(), datagrams: network.transport("client") });
    const room = server.rooms.get("arena");
    const answers = [];

    function ask(client, name, values = {}) {
      ledger.sent(client.id, "client", { request: name, values });
      const noteFailure = ({ code, message }) => {
        if (code === "REFUSED" || code === "REPLACED") return;
        ledger.sent(client.id, "server", { failure: { code, reason: "", message } });
      };
      answers.push(client.request(name, values).catch(noteFailure));
    }

    function speak(client, number) {
      const input = { ...chance.values(game.input), number };
      client.sendInput(input);
      ledger.inputs.set(`${client.id} ${number}`, input);
      if (number % 8 === 1) ask(client, "play", parcel());
      if (number % 16 !== 2) return;
      const values = parcel();
      client.send("parcel", values);
      ledger.sent(client.id, "client", { event: "parcel", values });
    }

    await advance(4 * TICK_MS);
    const lossRandom = createRandom(-seed);
    network.loses = () => lossRandom() < LOSS;
    isBusy = true;
    for (let number = 1; number <= busyTicks; number++) {
      for (const client of [ann, bob]) speak(client, number);
      if (number === 5) for (const name of ["crash", "unheard"]) ask(bob, name);
      if (number === 6) for (const client of [old, bob]) ask(client, "refuse", { why: "∑" });
      await advance(TICK_MS);
    }
    isBusy = false;
    network.loses = () => false;
    await settle(Promise.all(answers));
    await advance(10 * TICK_MS);

    // Only the first packet of a version gets through, and is acknowledged, before the cut.
    let withPieces = 0;
    network.loses = ({ length }) => length > 100 && withPieces++ > 0;
    room.state.board = room.state.board.map((cell) => cell ^ 1);
    await advance(4 * TICK_MS);
    network.cut(100);
    network.loses = () => false;
    await advance(12 * TICK_MS);

    let finish;
    room.onRequest("wait", () => new Promise((resolve) => (finish = resolve)));
    await step(() => ask(bob, "wait"));
    tickOfReload = room.tick;
    const reloaded = await join({ resumeToken: bob.resumeToken });
    await step(() => {
      finish({ done: true });
      ledger.sent(bob.id, "server", { answer: "wait", values: { done: true } });
      ask(reloaded, "play", parcel());
    });
    await settle(Promise.all(answers));
    await advance(4 * TICK_MS);
    if (faults.length > 0) throw faults[0];
    lastTick = room.tick;
  }

  const connections = await play({ game: () => game, script }, today, rewrite);
  return { connections, ledger, lastTick, tickOfReload };
}
