import { isDeepStrictEqual } from "node:util";
import { guarded } from "@rask/connection/internal-server";
import type { Reporter } from "../reporter.ts";
import type { RoomDirectory, RoomRecord } from "./room-directory.ts";

/** What this server has told the directory of its rooms. */
export class OwnRecords {
  readonly #directory: RoomDirectory;
  readonly #reporter: Reporter;
  readonly #published: Map<string, RoomRecord> = new Map();

  constructor(directory: RoomDirectory, reporter: Reporter) {
    this.#directory = directory;
    this.#reporter = reporter;
  }

  all(): RoomRecord[] {
    return [...this.#published.values()];
  }

  /** A refused join changes nothing, and must cost the directory nothing. */
  publish(record: RoomRecord): void {
    if (isDeepStrictEqual(record, this.#published.get(record.name))) return;
    this.#published.set(record.name, record);
    this.#tell((directory) => directory.publish(record));
  }

  release(name: string): void {
    this.#published.delete(name);
    this.#tell((directory) => directory.release(name));
  }

  drain(): void {
    this.#tell((directory) => directory.drain());
  }

  /** These calls must not fail. One that does would leave a join or a close half done. */
  #tell(call: (directory: RoomDirectory) => void): void {
    const report = (error: unknown): void =>
      this.#reporter.error(error, "The room directory threw.");
    guarded(report, call, this.#directory);
  }
}
