import { type EventLoopUtilization, performance } from "node:perf_hooks";
import { createRandom } from "@rask/netsim";
import { answerCalls } from "../../harness/calls.ts";
import type { CommonCalls } from "../client-side.ts";
import { spreadOverTick, until } from "../pacing.ts";
import type { Point, Setup } from "../setup.ts";
import { checksum } from "../world.ts";
import { CROWD_RATE, DIRECTIONS, TURN_CHANCE } from "./crowd.ts";

const VIEW_SAMPLE_TICKS = 10;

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
  const players: { connection: CrowdConnection; direction: number; ticks: number }[] = [];
  const random = createRandom(2);
  const anyDirection = (): number => Math.floor(random() * DIRECTIONS);
  let loopAtBegin: EventLoopUtilization;
  let [changesSeen, viewSum, viewSamples] = [0, 0, 0];

  answerCalls({
    async join(setup, port) {
      // One by one, since the server knows them by their order.
      while (players.length < setup.clients) {
        const connection = await connect(setup, port, (count) => (changesSeen += count));
        players.push({ connection, direction: anyDirection(), ticks: 0 });
      }
      await until("a view", () => players.every(({ connection }) => connection.inView() > 0));
      spreadOverTick(players, 1000 / CROWD_RATE, (player) => {
        if (random() < TURN_CHANCE) player.direction = anyDirection();
        player.connection.steer(player.direction);
        if (player.ticks++ % VIEW_SAMPLE_TICKS > 0) return;
        viewSum += player.connection.inView();
        viewSamples++;
      });
    },

    begin() {
      changesSeen = viewSum = viewSamples = 0;
      loopAtBegin = performance.eventLoopUtilization();
    },

    end() {
      const { active, idle, utilization } = performance.eventLoopUtilization(loopAtBegin);
      const seconds = (active + idle) / 1000;
      const inView = viewSum / viewSamples;
      const seenShare = changesSeen / (players.length * inView * seconds * CROWD_RATE);
      return { seconds, busy: utilization, seenShare, inView };
    },

    verify: ({ crowd }) =>
      until("exactly the bodies near it", () =>
        players.every(({ connection }, seat) => checksum(connection.bodies()) === crowd![seat]),
      ),
  } satisfies CommonCalls);
}
