import { Emitter, type OutgoingEvent } from "@rask/connection/internal-server";
import {
  type DecodedEvent,
  encodeEvent,
  refsOf,
  type World,
} from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import type { SeatMeter } from "../meter/seat-meter.ts";
import type { Profiler } from "../profile/profiler.ts";
import type { Player } from "./room.ts";

interface Speaker {
  readonly face: Player;
  readonly meter: SeatMeter;
}

/** A room's events: its listeners for those that come, and the bytes of those that go. */
export class RoomEvents {
  readonly #kind: Kind;
  readonly #world: World;
  readonly #profiler: Profiler;
  readonly #listeners: Emitter<Record<string, [DecodedEvent, Speaker]>>;

  constructor(kind: Kind, world: World, profiler: Profiler, report: (error: unknown) => void) {
    this.#kind = kind;
    this.#world = world;
    this.#profiler = profiler;
    this.#listeners = new Emitter(report);
  }

  on(name: string, listener: (event: never, player: Player) => unknown): () => void {
    this.#kind.schema.event(name);
    // Following work across awaits slows every promise of the process, so plain listeners are spared.
    const isAsync = {}.toString.call(listener) === "[object AsyncFunction]";
    return this.#listeners.on(name, ({ fields, bytes }, { face, meter }) =>
      isAsync
        ? meter.payUntilDone(bytes, () => listener(fields as never, face))
        : listener(fields as never, face),
    );
  }

  emit(event: DecodedEvent, speaker: Speaker): void {
    const { name } = event.shape;
    if (this.#listeners.has(name)) this.#listeners.emit(name, event, speaker);
    else this.#profiler.unhandled("event", name);
  }

  encode(name: string, event: unknown, afterState: boolean | undefined): OutgoingEvent {
    const { schema, limits } = this.#kind;
    const { bytes, reliable } = encodeEvent(schema, name, event, limits.maxMessageBytes);
    const refs = refsOf(schema.event(name), event as object);
    const frame = afterState ? this.#world.openFrame : 0;
    return { bytes, reliable, needs: frame > 0 || refs.length > 0 ? { refs, frame } : undefined };
  }
}
