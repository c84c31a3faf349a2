import {
  createHistogram,
  type Histogram,
  performance,
  type RecordableHistogram,
} from "node:perf_hooks";
import { setTimeout as delay } from "node:timers/promises";
import { connect, type ConnectOptions } from "@rask/client";
import { codeOf } from "../command-error.ts";
import { Bot } from "./bot.ts";
import type { Failure, Report, Spread } from "./report.ts";

/** Well under a server's `maxHandshakesPerAddress`, which is 256 by default. */
const JOINS_AT_ONCE = 32;
/** A prime, so that the samples do not keep step with the ticks. */
const SAMPLE_MS = 97;
const CLOSE_MS = 3000;

/** The bots of one run, and what they have measured. */
export class Swarm {
  /** Resolves if no bot is left to play or to join. */
  readonly allFailed: Promise<void>;
  readonly #clients: number;
  readonly #bots: Bot[] = [];
  readonly #rooms: Map<string, Map<number, Bot>> = new Map();
  readonly #failures: Record<string, Failure> = {};
  readonly #joinTimes: RecordableHistogram = createHistogram();
  readonly #stateAges: RecordableHistogram = createHistogram();
  readonly #roundTrips: RecordableHistogram = createHistogram();
  readonly #startedAtMs: number = performance.now();
  readonly #loopAtStart = performance.eventLoopUtilization();
  readonly #sampler: NodeJS.Timeout = setInterval(() => this.#sample(), SAMPLE_MS);
  readonly #joining: Promise<unknown>;
  #giveUp: () => void = () => {};
  #toStart: number;
  #failed: number = 0;

  constructor(url: string, clients: number, options: ConnectOptions) {
    this.#clients = this.#toStart = clients;
    this.allFailed = new Promise((resolve) => (this.#giveUp = resolve));
    const joinInTurn = async (): Promise<void> => {
      while (this.#toStart-- > 0) await this.#join(url, options);
    };
    this.#joining = Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinInTurn));
  }

  report(): Report {
    const playing = this.#bots.filter(({ client }) => client.status === "connected");
    const sum = (read: (bot: Bot) => number): number =>
      this.#bots.reduce((total, bot) => total + read(bot), 0);
    const botSeconds = sum((bot) => bot.playedSeconds) || 1;
    const received = sum(({ client }) => client.stats.bytesReceived);
    const sent = sum(({ client }) => client.stats.bytesSent);
    return {
      clients: this.#clients,
      seconds: rounded((performance.now() - this.#startedAtMs) / 1000),
      joined: this.#bots.length,
      playing: playing.length,
      onDatagrams: playing.filter(({ client }) => client.lane === "datagram").length,
      rooms: this.#rooms.size,
      failed: this.#failed,
      failures: structuredClone(this.#failures),
      joinMs: spreadOf(this.#joinTimes),
      stateAgeMs: spreadOf(this.#stateAges),
      roundTripMs: spreadOf(this.#roundTrips),
      bytes: { received, sent },
      bytesPerClientSecond: {
        received: Math.round(received / botSeconds),
        sent: Math.round(sent / botSeconds),
      },
      busy: rounded(performance.eventLoopUtilization(this.#loopAtStart).utilization),
    };
  }

  /** Gives up every seat, also of a bot that gets one only now, so that the server keeps none. */
  async close(): Promise<void> {
    this.#toStart = 0;
    clearInterval(this.#sampler);
    const leave = (): Promise<unknown> => Promise.all(this.#bots.map((bot) => bot.client.close()));
    await Promise.race([Promise.all([leave(), this.#joining.then(leave)]), delay(CLOSE_MS)]);
  }

  async #join(url: string, options: ConnectOptions): Promise<void> {
    const startedAtMs = performance.now();
    try {
      // A drop is a finding, and a thousand copies of the resources would not fit.
      const client = await connect(url, { ...options, reconnect: false, load: [], cache: false });
      record(this.#joinTimes, performance.now() - startedAtMs);
      const bot = new Bot(client, options.game);
      this.#bots.push(bot);
      const room = this.#rooms.get(client.room) ?? new Map<number, Bot>();
      this.#rooms.set(client.room, room.set(client.id, bot));
      client.on("close", (reason) => this.#fail(reason));
    } catch (error) {
      this.#fail(error as Error);
    }
  }

  #fail(error: Error): void {
    // A refused certificate or a lack of file descriptors shows only in the cause.
    const cause = codeOf(error.cause);
    const message = cause ? `${error.message} (${cause})` : error.message;
    (this.#failures[codeOf(error) ?? error.name] ??= { count: 0, message }).count++;
    if (++this.#failed === this.#clients) this.#giveUp();
  }

  /** Ages are read at times of their own and not on arrival, so a stall counts for all its length. */
  #sample(): void {
    for (const { client } of this.#bots) {
      if (client.status !== "connected") continue;
      if (client.stats.roundTripMs > 0) record(this.#roundTrips, client.stats.roundTripMs);
      const mates = this.#rooms.get(client.room)!;
      for (const [id, state] of client.players) {
        const ageMs = mates.get(id)?.ageMsOf(state);
        if (ageMs !== undefined) record(this.#stateAges, ageMs);
      }
    }
  }
}

/** A histogram holds whole numbers from 1 up, so it counts microseconds. */
function record(histogram: RecordableHistogram, ms: number): void {
  histogram.record(Math.max(1, Math.round(ms * 1000)));
}

function spreadOf(histogram: Histogram): Spread | null {
  if (histogram.count === 0) return null;
  const at = (percent: number): number => rounded(histogram.percentile(percent) / 1000);
  return { median: at(50), p99: at(99), max: at(100) };
}

function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}
