import { subscribe } from "node:diagnostics_channel";
import type { Profiler, Session } from "node:inspector/promises";
import type { Socket } from "node:net";
import { answerCalls } from "../harness/calls.ts";
import type { Setup } from "./setup.ts";

export interface ServerReading {
  readonly seconds: number;
  /** User and system time of all threads. */
  readonly cpuUs: number;
  /** All that was written to TCP sockets: messages, WebSocket framing and pings. */
  readonly bytesSent: number;
  readonly rssBytes: number;
  /** Over the level at the start. Only sampled during downloads. */
  readonly peakGrowthBytes: number;
  readonly steps: number;
  /** The share of its packets that the library took for lost, if it counts them. */
  readonly lostShare: number;
}

interface Verdicts {
  readonly packetsArrived: number;
  readonly packetsLost: number;
}

export interface ServerCalls {
  /** Returns the port. */
  start(setup: Setup): Promise<number>;
  begin(): void;
  end(): ServerReading;
  /** Stops the worlds, and returns each room's checksums. */
  freeze(): Record<string, number[]>;
  startProfile(): Promise<void>;
  stopProfile(): Promise<Profiler.Profile>;
}

/** The game logic of a room. */
interface Logic {
  readonly steps: number;
  frozen: boolean;
  /** Of what clients must hold: one for all of them, or one for each. */
  checksums(): number[];
}

type Watch = <Given extends Logic>(room: string, logic: Given) => Given;

/** Runs a contestant's server, and measures it from outside the library. */
export function runServer(
  listen: (setup: Setup, watch: Watch) => Promise<number>,
  verdicts: () => Verdicts = () => ({ packetsArrived: 0, packetsLost: 0 }),
): void {
  const sockets: Socket[] = [];
  subscribe("net.server.socket", (notice) => sockets.push((notice as { socket: Socket }).socket));
  const worlds = new Map<string, Logic>();
  let setup: Setup;
  let first: ReturnType<typeof read>;
  let peakBytes = 0;
  let profiler: Session;

  function read(): Omit<ServerReading, "peakGrowthBytes" | "lostShare"> & Verdicts {
    const { user, system } = process.cpuUsage();
    return {
      ...verdicts(),
      seconds: performance.now() / 1000,
      cpuUs: user + system,
      bytesSent: sockets.reduce((sum, socket) => sum + socket.bytesWritten, 0),
      rssBytes: process.memoryUsage.rss(),
      steps: [...worlds.values()].reduce((sum, world) => sum + world.steps, 0),
    };
  }

  answerCalls({
    start(given) {
      setup = given;
      return listen(setup, (room, logic) => (worlds.set(room, logic), logic));
    },
    begin() {
      first = read();
      if (!setup.resourceBytes) return;
      setInterval(() => (peakBytes = Math.max(peakBytes, process.memoryUsage.rss())), 5);
    },
    end() {
      const last = read();
      const lost = last.packetsLost - first.packetsLost;
      return {
        seconds: last.seconds - first.seconds,
        cpuUs: last.cpuUs - first.cpuUs,
        bytesSent: last.bytesSent - first.bytesSent,
        rssBytes: last.rssBytes,
        peakGrowthBytes: Math.max(peakBytes, last.rssBytes) - first.rssBytes,
        steps: last.steps - first.steps,
        lostShare: lost && lost / (lost + last.packetsArrived - first.packetsArrived),
      };
    },
    freeze() {
      for (const world of worlds.values()) world.frozen = true;
      return Object.fromEntries([...worlds].map(([room, world]) => [room, world.checksums()]));
    },
    async startProfile() {
      profiler = new (await import("node:inspector/promises")).Session();
      profiler.connect();
      await profiler.post("Profiler.enable");
      await profiler.post("Profiler.setSamplingInterval", { interval: 250 });
      await profiler.post("Profiler.start");
    },
    stopProfile: async () => (await profiler.post("Profiler.stop")).profile,
  } satisfies ServerCalls);
}
