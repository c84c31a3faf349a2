import { isDeepStrictEqual } from "node:util";
import type { Clock, RaskError } from "@rask/connection";
import type { Extension, Wire } from "@rask/connection/internal-server";
import { answerTo } from "../directory/answer.ts";
import type { RoomDirectory, RoomRecord } from "../directory/room-directory.ts";
import type { RoomFilter } from "./listings.ts";
import { RoomFeed } from "./room-feed.ts";

export interface RoomWatchersParts {
  readonly directory: RoomDirectory;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly silenceMs: number;
}

/** Neither may throw. Either may end the watch. */
export interface Watcher {
  send(message: Extension): void;
  fail(error: RaskError): void;
}

interface Audience {
  readonly feed: RoomFeed;
  readonly watchers: Set<Watcher>;
}

const MIN_POLL_MS = 250;
/** A long list is read less often, so that its cost a second stays the same. */
const POLL_MS_FOR_EACH_ROOM = 0.25;
const HEARTBEATS_IN_SILENCE = 4;

/** Reads the directory while anyone watches, once for all of them, and sends them what has changed. */
export class RoomWatchers {
  size: number = 0;
  readonly #parts: RoomWatchersParts;
  readonly #audiences: Map<string, Audience> = new Map();
  #rooms: Map<string, RoomRecord> = new Map();
  #reading: Promise<void> | undefined;
  #cancelPoll: (() => void) | undefined;
  #cancelHeartbeat: (() => void) | undefined;

  constructor(parts: RoomWatchersParts) {
    this.#parts = parts;
  }

  /** Must precede `add`. */
  async prepare(): Promise<void> {
    if (this.size === 0) await this.#read();
  }

  /** Returns the whole list, for the caller to send at once, and a function that ends the watch. */
  add(watcher: Watcher, filter: RoomFilter): [whole: Extension, remove: () => void] {
    const { wire, silenceMs } = this.#parts;
    const key = JSON.stringify([filter.kind, filter.match]);
    const audience = this.#audiences.get(key) ?? {
      feed: new RoomFeed(wire, silenceMs, filter, this.#rooms),
      watchers: new Set<Watcher>(),
    };
    this.#audiences.set(key, audience);
    audience.watchers.add(watcher);
    if (++this.size === 1) {
      this.#schedulePoll();
      this.#scheduleHeartbeat();
    }
    const remove = (): void => {
      if (!audience.watchers.delete(watcher)) return;
      if (audience.watchers.size === 0) this.#audiences.delete(key);
      if (--this.size > 0) return;
      this.#cancelPoll?.();
      this.#cancelHeartbeat?.();
    };
    return [audience.feed.whole(), remove];
  }

  #read(): Promise<void> {
    return (this.#reading ??= answerTo(this.#parts.directory.list())
      .then((rooms) => this.#update(rooms))
      .finally(() => (this.#reading = undefined)));
  }

  #update(listed: readonly RoomRecord[]): void {
    const before = this.#rooms;
    const shown = listed.filter(({ hidden }) => !hidden);
    const rooms = (this.#rooms = new Map(shown.map((room) => [room.name, room])));
    const names = [...new Set([...before.keys(), ...rooms.keys()])].filter(
      (name) => !isDeepStrictEqual(before.get(name), rooms.get(name)),
    );
    if (names.length > 0) this.#sendAll((feed) => feed.changes(rooms, names));
  }

  #schedulePoll(): void {
    const delayMs = Math.max(MIN_POLL_MS, this.#rooms.size * POLL_MS_FOR_EACH_ROOM);
    this.#cancelPoll?.();
    this.#cancelPoll = this.#parts.clock.schedule(delayMs, () => {
      void this.#read()
        .catch((error: RaskError) => this.#failAll(error))
        .then(() => this.size > 0 && this.#schedulePoll());
    });
  }

  #scheduleHeartbeat(): void {
    const { clock, silenceMs } = this.#parts;
    this.#cancelHeartbeat = clock.schedule(silenceMs / HEARTBEATS_IN_SILENCE, () => {
      this.#scheduleHeartbeat();
      this.#sendAll((feed) => feed.heartbeat());
    });
  }

  #sendAll(messageOf: (feed: RoomFeed) => Extension | undefined): void {
    for (const { feed, watchers } of this.#audiences.values()) {
      const message = messageOf(feed);
      if (message) for (const watcher of watchers) watcher.send(message);
    }
  }

  /** A list that has stopped changing must not pass for a live one. The clients come back. */
  #failAll(error: RaskError): void {
    for (const { watchers } of this.#audiences.values()) {
      for (const watcher of watchers) watcher.fail(error);
    }
  }
}
