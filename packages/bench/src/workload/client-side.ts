import { type EventLoopUtilization, performance } from "node:perf_hooks";
import { answerCalls } from "../harness/calls.ts";
import { median, quantile } from "../harness/statistics.ts";
import { spreadOverTick, until } from "./pacing.ts";
import { type Connect, Player } from "./player.ts";
import { resourceOf } from "./resource.ts";
import { monotonicMs, repeat, type Setup, TICK_MS, TICK_RATE } from "./setup.ts";
import { checksum } from "./world.ts";

/** Not a divisor of the tick, so that samples fall on all parts of it. */
const AGE_SAMPLE_MS = 7;
/** Shorter than the time between two changes of one entity. */
const CHANGE_SAMPLE_MS = 150;

/** What the clients of any game report. */
export interface CommonReading {
  readonly seconds: number;
  /** The share of the time in which the clients' event loop was not waiting. */
  readonly busy: number;
  /** The share of the updates made for a client that it saw. */
  readonly seenShare: number;
  /** The mean number of entities that a client sees, under an interest. */
  readonly inView?: number;
}

export interface ClientReading extends CommonReading {
  readonly ageMs: { readonly median: number; readonly p99: number; readonly worst: number };
  /** The share of the samples in which a client was on the datagram lane. */
  readonly laneShare: number;
  readonly roundTripMs: number;
}

export interface CommonCalls {
  join(setup: Setup, port: number): Promise<void>;
  begin(): void;
  end(): CommonReading;
  verify(checksums: Record<string, number[]>): Promise<void>;
}

export interface ClientCalls extends CommonCalls {
  end(): ClientReading;
  download(): Promise<void>;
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

  function countChanges(): number {
    return players.reduce((sum, player) => sum + player.countChanges(), 0);
  }

  function sampleAges(): void {
    const nowMs = monotonicMs() - setup.originMs;
    if (!setup.moving) changesSeen += countChanges();
    for (const player of players) {
      ages.push(nowMs - player.oldestTimeMs());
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
            player.joinedAtMs = monotonicMs() - setup.originMs;
          }
        }),
      );
      if (setup.isCold) return;
      await until("the world", () => players.every((p) => [...p.entities()].length === entities));
      if (setup.datagrams) {
        await until("a datagram lane", () => players.every((p) => p.connection.onDatagrams!()));
      }
      if (setup.moving) stopMoving = spreadOverTick(players, TICK_MS, (player) => player.move());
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
      const seconds = (active + idle) / 1000;
      const updates = setup.moving ? setup.roomSize - 1 : setup.changing!;
      const seen = setup.moving
        ? players.reduce((sum, player) => sum + player.statesSeen, 0)
        : changesSeen + countChanges();
      return {
        seconds,
        busy: utilization,
        seenShare: seen / (players.length * updates * seconds * TICK_RATE),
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
        players.every(
          (player) => checksum(player.entities()) === (checksums[player.room]?.[0] ?? 0),
        ),
      );
      const resource = resourceOf(setup.resourceBytes ?? 0);
      if (downloads.some((bytes) => Buffer.compare(bytes, resource) !== 0)) {
        throw new Error("A download differs from the resource.");
      }
    },
  } satisfies ClientCalls);
}
