import { type EventLoopUtilization, performance } from "node:perf_hooks";
import { createRandom } from "@rask/netsim";
import { answerCalls } from "../../harness/calls.ts";
import type { CommonCalls } from "../client-side.ts";
import { spreadOverTick, until } from "../pacing.ts";
import type { Point, Setup } from "../setup.ts";
import { checksum } from "../world.ts";
import { CROWD_RATE, DIRECTIONS, TURN_CHANCE } from "./crowd.ts";

/** A client of one library. */
export interface CrowdConnection {
  steer(direction: number): void;
  inView(): number;
  /** In centimetres. */
  bodies(): Point[];
}

/** `onUpdates` is told how many bodies a message brought news of. */
type Connect = (
  setup: Setup,
  port: number,
  onUpdates: (count: number) => void,
) => Promise<CrowdConnection>;

/** Runs all players of a crowd. Each sends an input in every tick. */
export function runCrowdClients(connect: Connect): void {
  const players: { connection: CrowdConnection; direction: number }[] = [];
  const random = createRandom(2);
  const anyDirection = (): number => Math.floor(random() * DIRECTIONS);
  let loopAtBegin: EventLoopUtilization;
  let changesSeen = 0;
  let inViewAtBegin = 0;

  function meanInView(): number {
    return players.reduce((sum, { connection }) => sum + connection.inView(), 0) / players.length;
  }

  answerCalls({
    async join(setup, port) {
      // One by one, since the server knows them by their order.
      while (players.length < setup.clients) {
        const connection = await connect(setup, port, (count) => (changesSeen += count));
        players.push({ connection, direction: anyDirection() });
      }
      await until("a view", () => players.every(({ connection }) => connection.inView() > 0));
      spreadOverTick(players, 1000 / CROWD_RATE, (player) => {
        if (random() < TURN_CHANCE) player.direction = anyDirection();
        player.connection.steer(player.direction);
      });
    },

    begin() {
      changesSeen = 0;
      inViewAtBegin = meanInView();
      loopAtBegin = performance.eventLoopUtilization();
    },

    end() {
      const { active, idle, utilization } = performance.eventLoopUtilization(loopAtBegin);
      const seconds = (active + idle) / 1000;
      const inView = (inViewAtBegin + meanInView()) / 2;
      const seenShare = changesSeen / (players.length * inView * seconds * CROWD_RATE);
      return { seconds, busy: utilization, seenShare, inView };
    },

    verify: ({ crowd }) =>
      until("exactly the bodies near it", () =>
        players.every(({ connection }, seat) => checksum(connection.bodies()) === crowd![seat]),
      ),
  } satisfies CommonCalls);
}
