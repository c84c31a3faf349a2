import { type EventLoopUtilization, performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { answerCalls } from "../harness/calls.ts";
import { median, quantile } from "../harness/statistics.ts";
import { type Connect, Player } from "./player.ts";
import { resourceOf } from "./resource.ts";
import { repeat, type Setup, TICK_MS } from "./setup.ts";
import { checksum } from "./world.ts";

/** Real players do not send in step, so ours are spread over this many moments of a tick. */
const PHASES = 16;
/** Not a divisor of the tick, so that samples fall on all parts of it. */
const AGE_SAMPLE_MS = 7;
/** Shorter than the time between two changes of one entity. */
const CHANGE_SAMPLE_MS = 150;
const PATIENCE_MS = 30_000;

export interface ClientReading {
  readonly seconds: number;
  /** The share of the time in which the clients' event loop was not waiting. */
  readonly busy: number;
  /** New states of other players, summed over all clients. */
  readonly statesSeen: number;
  /** Changes of entities, summed over all clients. */
  readonly changesSeen: number;
  readonly ageMs: { readonly median: number; readonly p99: number; readonly worst: number };
  /** The share of the samples in which a client was on the datagram lane. */
  readonly laneShare: number;
  readonly roundTripMs: number;
}

export interface ClientCalls {
  join(setup: Setup, port: number): Promise<void>;
  begin(): void;
  end(): ClientReading;
  download(): Promise<void>;
  verify(checksums: Record<string, number>): Promise<void>;
}

async function until(what: string, condition: () => boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`Not every client got ${what}.`);
    await sleep(50);
  }
}

/** Runs all clients of a contestant. */
export function runClients(connect: Connect): void {
  let setup: Setup;
  let rooms: Player[][];
  let players: Player[];
  let stopMoving: (() => void) | undefined;
  let stopSampling: (() => void) | undefined;
  let loopAtBegin: EventLoopUtilization;
  let changesSeen = 0;
  let laneSamples = 0;
  let downloads: Uint8Array[] = [];
  const ages: number[] = [];

  function startMoving(): () => void {
    const phases = Math.min(PHASES, players.length);
    let phase = 0;
    return repeat(TICK_MS / phases, () => {
      for (let index = phase; index < players.length; index += phases) players[index]!.move();
      phase = (phase + 1) % phases;
    });
  }

  function countChanges(): number {
    return players.reduce((sum, player) => sum + player.countChanges(), 0);
  }

  function sampleAges(): void {
    for (const player of players) {
      ages.push(player.ageMs());
      if (player.connection.onDatagrams?.()) laneSamples++;
    }
  }

  answerCalls({
    async join(given, port) {
      setup = given;
      const { clients, roomSize, entities = 0 } = setup;
      players = Array.from({ length: clients }, (_, index) => new Player(setup, index));
      rooms = Array.from({ length: clients / roomSize }, (_, index) =>
        players.slice(index * roomSize, (index + 1) * roomSize),
      );
      await Promise.all(
        rooms.map(async (room) => {
          for (const player of room) {
            player.connection = await connect(setup, port, player.room, player.onState);
          }
        }),
      );
      await until("the world", () => players.every((p) => [...p.entities()].length === entities));
      if (setup.datagrams) {
        await until("a datagram lane", () => players.every((p) => p.connection.onDatagrams!()));
      }
      if (setup.moving) stopMoving = startMoving();
    },

    begin() {
      for (const player of players) player.statesSeen = 0;
      countChanges();
      stopSampling = setup.aged
        ? repeat(AGE_SAMPLE_MS, sampleAges)
        : repeat(CHANGE_SAMPLE_MS, () => (changesSeen += countChanges()));
      loopAtBegin = performance.eventLoopUtilization();
    },

    end() {
      stopSampling?.();
      const { active, idle, utilization } = performance.eventLoopUtilization(loopAtBegin);
      return {
        seconds: (active + idle) / 1000,
        busy: utilization,
        statesSeen: players.reduce((sum, player) => sum + player.statesSeen, 0),
        changesSeen: changesSeen + countChanges(),
        ageMs: { median: median(ages), p99: quantile(ages, 0.99), worst: quantile(ages, 1) },
        laneShare: laneSamples / ages.length,
        roundTripMs: median(players.map((player) => player.connection.roundTripMs?.() ?? 0)),
      };
    },

    async download() {
      downloads = await Promise.all(players.map((player) => player.connection.download!()));
    },

    async verify(checksums) {
      stopMoving?.();
      await until("the last state of the others", () =>
        rooms.every((room) => room.every((a) => room.every((b) => a.hasLastStateOf(b)))),
      );
      await until("the last state of the world", () =>
        players.every((player) => checksum(player.entities()) === (checksums[player.room] ?? 0)),
      );
      const resource = resourceOf(setup.resourceBytes ?? 0);
      if (downloads.some((bytes) => Buffer.compare(bytes, resource) !== 0)) {
        throw new Error("A download differs from the resource.");
      }
    },
  } satisfies ClientCalls);
}
