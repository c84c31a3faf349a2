import { ok } from "node:assert";
import { createRandom } from "@rask/netsim";
import { chanceOf } from "../shapes/chance.ts";
import { Ledger, textOf } from "../shapes/ledger.ts";
import { play, TICK_MS } from "../stage/play.ts";
import { today } from "../versions/today.ts";
import { game } from "./game.ts";
import { runRoom } from "./rules.ts";

const LOSS = 0.3;

/** Ann is on the WebSocket and Bob on a lane. Each story leads to other baselines. */
export const STORIES = {
  motion: { tell: throughTrouble },
  "motion-fast": { options: { tickRate: 200, sendRate: 100 }, tell: farAhead },
};

async function throughTrouble({ network, run, rest, lossRandom }) {
  await run(10);
  await rest(6);
  await run(4);

  network.loses = () => lossRandom() < LOSS;
  await run(30);
  network.loses = () => false;

  // Ann must refuse what builds on this packet.
  let count = 0;
  network.swallows = (_, from) => from === "server" && count++ === 0;
  await run(14);

  network.closeLane("client");
  await run(8);
  network.cut(150);
  await run(12);
}

/** The server runs far ahead of its last acknowledgement, since it hears no PACKET through two cuts. */
async function farAhead({ network, run }) {
  await run(2);
  network.closeLane("client");
  await run(3);
  network.loses = () => true;
  network.swallows = (bytes, from) => from === "client" && bytes[1] === 1;
  for (let cuts = 0; cuts < 2; cuts++) {
    await run(7);
    network.cut(100);
    await run(3);
  }
  network.swallows = network.loses = () => false;
}

/** Plays a story with today's code. Throws if a real client ever holds what the server never had. */
export async function playMotion(name, seed) {
  const { options, tell } = STORIES[name];
  const chance = chanceOf(createRandom(seed));
  const ledger = new Ledger(game);
  let lastTick;

  function checkClient(client, isSettled) {
    const ticks = [...ledger.ticks].filter(([key]) => key.startsWith(`${client.id} `));
    for (const type of Object.keys(game.entities)) {
      for (const entity of client.entities[type].values()) {
        const key = `${type} ${entity.id}`;
        const text = textOf({ owner: entity.owner ?? 0, values: { $jumps: 0, ...entity } });
        const isTrue = ticks.slice(isSettled ? -1 : 0).some(([, it]) => it.seen.get(key) === text);
        ok(isTrue, `Player ${client.id} holds ${key} as ${text}.`);
      }
    }
  }

  async function script({ network, serve, join, advance }) {
    let isBusy = false;
    const server = await serve({
      ...options,
      datagrams: network.transport("server"),
      onRoom: (room) => runRoom(room, chance, ledger, () => isBusy),
    });
    const clients = [await join(), await join({ datagrams: network.transport("client") })];
    let input = { push: 0, jump: false };
    let number = 0;

    async function run(ticks) {
      isBusy = true;
      for (let tick = 0; tick < ticks; tick++) {
        if (chance.below(3) === 0) input = { ...input, push: chance.value(game.input.push) };
        number++;
        for (const client of clients) {
          client.sendInput(input);
          client.setState({ x: number * 1.5, y: -client.id, status: 0 });
          ledger.inputs.set(`${client.id} ${number}`, input);
          checkClient(client, false);
        }
        await advance(TICK_MS);
      }
    }

    function rest(ticks) {
      isBusy = false;
      return advance(ticks * TICK_MS);
    }

    await tell({ network, run, rest, lossRandom: createRandom(-seed) });
    await rest(10);
    for (const client of clients) checkClient(client, true);
    lastTick = server.rooms.get("arena").tick;
  }

  const connections = await play({ game: () => game, script }, today);
  return { connections, ledger, lastTick };
}
