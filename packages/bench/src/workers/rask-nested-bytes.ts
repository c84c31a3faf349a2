// A whole server and a client on a real WebSocket. Their clock is virtual, so minutes take seconds.
import { subscribe } from "node:diagnostics_channel";
import type { Socket } from "node:net";
import { setImmediate as turn } from "node:timers/promises";
import { connect } from "@rask/client";
import { VirtualClock } from "@rask/netsim";
import { createServer } from "@rask/server";
import { answerCalls } from "../harness/calls.ts";
import { checkEqual, type Contents, diceOf, newContents } from "../workload/nested/contents.ts";
import { game } from "../workload/nested/rask-game.ts";
import { EDIT_SEED, PLAIN, type Work, type WorkName, WORKS } from "../workload/nested/works.ts";
import { TICK_MS, TICK_RATE } from "../workload/setup.ts";

/** Enough for the first state to arrive, or the last. */
const SETTLING_TICKS = 60;

let socket: Socket;
subscribe("net.server.socket", (notice) => ({ socket } = notice as { socket: Socket }));

/** For each tick: all of Rask's messages, and all that was written to TCP. */
async function bytes(name: WorkName, ticks: number): Promise<Record<"messages" | "tcp", number>> {
  const work: Work = WORKS[name];
  const [start, dice, clock] = [newContents(work.size), diceOf(EDIT_SEED), new VirtualClock()];
  let contents!: Contents;
  let stepsLeft = 0;
  const server = createServer({
    game,
    clock,
    tickRate: TICK_RATE,
    onRoom(room) {
      const state = Object.assign(room.state, { board: start.board, chat: start.chat });
      const heroes = start.heroes.map((hero) => room.spawn("hero", hero));
      contents = { board: state.board, chat: state.chat, heroes };
      room.on("tick", () => {
        if (stepsLeft === 0) return;
        stepsLeft--;
        work.step(contents, dice, PLAIN);
      });
    },
  });
  const run = async (count: number): Promise<void> => {
    for (; count > 0; count--) {
      clock.advance(TICK_MS);
      // One turn writes the packet, and the next reads it.
      await turn();
      await turn();
    }
  };

  const { url } = await server.listen();
  let isIn = false;
  const joining = connect(url, { game, clock, load: [] }).finally(() => (isIn = true));
  while (!isIn) {
    clock.advance(0.01);
    await turn();
  }
  const client = await joining;
  await run(SETTLING_TICKS);
  const [messages, tcp] = [server.stats().bytesSent, socket.bytesWritten];
  stepsLeft = ticks;
  while (stepsLeft > 0) await run(1);
  const result = {
    messages: (server.stats().bytesSent - messages) / ticks,
    tcp: (socket.bytesWritten - tcp) / ticks,
  };
  await run(SETTLING_TICKS);
  const held = { ...client.state, heroes: [...client.entities.hero.values()] };
  checkEqual("The client", held as unknown as Contents, contents);
  return result;
}

const calls = { bytes };
export type NestedBytesCalls = typeof calls;
answerCalls(calls);
