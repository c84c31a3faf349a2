import { connect } from "@rask/client";
import { answerCalls } from "../harness/calls.ts";
import { restartGame } from "../workload/restart-game.ts";

const faults: string[] = [];
const pausesMs: number[] = [];
let waiting = 0;

async function play(url: string, room: string): Promise<void> {
  const client = await connect(url, { game: restartGame, room });
  let lastCount: number | undefined;
  let [changedAt, isPaused] = [performance.now(), false];
  client.onEvent("count", ({ n }) => {
    if (n !== (lastCount ?? n - 1) + 1) faults.push(`event ${n} after ${lastCount}`);
    lastCount = n;
  });
  client.on("rollback", () => faults.push("a rollback"));
  client.on("close", ({ code }) => faults.push(code));
  client.on("reconnecting", () => {
    if (!isPaused) waiting++;
    isPaused = true;
  });
  client.on("state", () => {
    if (isPaused) {
      pausesMs.push(performance.now() - changedAt);
      waiting--;
    }
    [changedAt, isPaused] = [performance.now(), false];
  });
}

const calls = {
  async start(urls: string[], clients: number, rooms: number): Promise<void> {
    for (let at = 0; at < clients; at++) await play(urls[at % urls.length]!, `r${at % rooms}`);
  },
  /** Each is from the last state of one server to the first of the next. */
  takePauses(): number[] {
    if (faults.length + waiting > 0)
      throw new Error(`${waiting} clients are not back. ${faults.join()}`);
    return pausesMs.splice(0);
  },
};

export type RestartClientCalls = typeof calls;
answerCalls(calls);
