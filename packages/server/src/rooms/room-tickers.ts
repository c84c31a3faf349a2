import type { Clock } from "@rask/connection";
import type { Kind } from "../kinds.ts";
import type { Counters } from "../stats.ts";
import type { LiveRoom } from "./live-room.ts";
import { Ticker } from "./ticker.ts";

interface Group {
  readonly rooms: Set<LiveRoom>;
  readonly ticker: Ticker;
}

/** Ticks the rooms of each kind together, at that kind's rate. */
export class RoomTickers {
  readonly #clock: Clock;
  readonly #counters: Counters;
  readonly #afterTick: () => void;
  readonly #groups: Map<Kind, Group> = new Map();

  constructor(clock: Clock, counters: Counters, afterTick: () => void) {
    this.#clock = clock;
    this.#counters = counters;
    this.#afterTick = afterTick;
  }

  add(room: LiveRoom): void {
    const group = this.#groups.get(room.ofKind) ?? this.#newGroup(room.ofKind);
    group.rooms.add(room);
    group.ticker.start();
  }

  remove(room: LiveRoom): void {
    const group = this.#groups.get(room.ofKind);
    if (group?.rooms.delete(room) && group.rooms.size === 0) group.ticker.stop();
  }

  #newGroup(kind: Kind): Group {
    const rooms = new Set<LiveRoom>();
    const ticker = new Ticker(kind, this.#clock, this.#counters, {
      step: () => rooms.forEach(step),
      send: (withData) => {
        for (const room of rooms) send(room, withData);
        this.#afterTick();
      },
    });
    const group = { rooms, ticker };
    this.#groups.set(kind, group);
    return group;
  }
}

function step(room: LiveRoom): void {
  if (room.profiler.isOn) room.profiler.time("step", () => room.step());
  else room.step();
}

function send(room: LiveRoom, withData: boolean): void {
  if (room.profiler.isOn) room.profiler.time("send", () => room.send(withData));
  else room.send(withData);
}
