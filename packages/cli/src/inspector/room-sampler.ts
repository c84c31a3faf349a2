import type { Player, ProfileReport, Room, RoomProfile } from "@rask/server";
import { HISTORY_SAMPLES, type Sample, SAMPLE_MS } from "./view.ts";

/** The costs are means over so many samples. */
const RECENT_SAMPLES = 10;
/** It stops this long after the last look. */
const IDLE_MS = 10_000;

/** Reads one room's profile at a steady pace, for all the pages that show it. */
export class RoomSampler {
  readonly profile: RoomProfile;
  readonly history: Sample[] = [];
  readonly recent: ProfileReport[] = [];
  unhandled: ProfileReport["unhandled"];
  readonly #room: Room;
  readonly #idle: NodeJS.Timeout;

  constructor(room: Room, stopped: () => void) {
    const sampling = setInterval(() => this.#sample(), SAMPLE_MS);
    this.#room = room;
    this.profile = room.profile();
    this.unhandled = this.profile.read().unhandled;
    this.#idle = setTimeout(() => {
      clearInterval(sampling);
      this.profile.stop();
      stopped();
    }, IDLE_MS);
  }

  keepOn(): void {
    this.#idle.refresh();
  }

  #sample(): void {
    const report = this.profile.read();
    const here = [...this.#room.players.values()].filter(({ away, plain }) => !away && !plain);
    const meanOf = (name: keyof Player["stats"]): number =>
      here.reduce((sum, { stats }) => sum + stats[name] / here.length, 0);
    const sample = {
      bytesPerSecond: (1000 * report.bytes.total) / report.durationMs,
      tickMs: report.meanTickMs,
      maxTickMs: report.maxTickMs,
      roundTripMs: meanOf("roundTripMs"),
      lossRate: meanOf("lossRate"),
    };
    this.unhandled = report.unhandled;
    if (this.recent.push(report) > RECENT_SAMPLES) this.recent.shift();
    if (this.history.push(sample) > HISTORY_SAMPLES) this.history.shift();
  }
}
