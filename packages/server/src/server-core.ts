import type { Clock } from "@rask/connection";
import { clockOf, Wire } from "@rask/connection/internal-server";
import { LossDetector } from "@rask/loss-detector";
import {
  BitReader,
  BitWriter,
  decode,
  encode,
  encodedLength,
  encodeInto,
} from "@rask/protocol-codec";
import { memoryDirectory } from "./directory/memory-directory.ts";
import type { RoomDirectory } from "./directory/room-directory.ts";
import { Gateway } from "./handshake/gateway.ts";
import { RoomDesk } from "./lobby/room-desk.ts";
import { RoomFinder } from "./lobby/room-finder.ts";
import { RoomWatchers } from "./lobby/room-watchers.ts";
import { Meter } from "./meter/meter.ts";
import { FrameWriter } from "./net/frame-writer.ts";
import type { ServerOptions } from "./options.ts";
import { Reporter } from "./reporter.ts";
import { ResourceShelf } from "./resources/resource-store.ts";
import { AwaitedHooks } from "./rooms/awaited-hooks.ts";
import { LastListeners } from "./rooms/last-listeners.ts";
import { OpenRooms } from "./rooms/open-rooms.ts";
import type { RoomService } from "./rooms/room-handle.ts";
import { SavedRooms } from "./saving/saved-rooms.ts";
import { NativeSession } from "./sessions/native-session.ts";
import { PlainMessages } from "./sessions/plain-messages.ts";
import { PlainSession } from "./sessions/plain-session.ts";
import { WatchSession } from "./sessions/watch-session.ts";
import { type Settings, settingsOf } from "./settings.ts";
import { type Counters, newCounters, type ServerStats } from "./stats.ts";

/** A server without its I/O. This is the one place where its parts are made and joined. */
export class ServerCore {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly reporter: Reporter;
  readonly counters: Counters = newCounters();
  readonly wire: Wire;
  readonly frames: FrameWriter;
  readonly directory: RoomDirectory;
  readonly resources: ResourceShelf;
  readonly hooks: AwaitedHooks;
  readonly lastListeners: LastListeners;
  readonly rooms: OpenRooms;
  readonly desk: RoomDesk;
  readonly gateway: Gateway;
  readonly #watchers: RoomWatchers;
  readonly #saved: SavedRooms | undefined;

  constructor(options: ServerOptions) {
    const reporter = (this.reporter = new Reporter(options));
    const settings = (this.settings = settingsOf(options, (message) => reporter.warnOnce(message)));
    const clock = (this.clock = options.clock ?? clockOf<NodeJS.Timeout>(globalThis));
    const codec = options.codec ?? { encode, encodeInto, encodedLength, decode };
    const wire = (this.wire = new Wire(codec, BitReader, BitWriter));
    const directory = (this.directory = options.cluster ?? memoryDirectory());
    const resources = (this.resources = new ResourceShelf(settings.limits));
    const { counters } = this;
    this.frames = new FrameWriter(codec);

    const { limits } = settings;
    const { shutdownMs, silenceMs } = limits;
    const hooks = (this.hooks = new AwaitedHooks(clock, limits.handshakeMs));
    const lastListeners = (this.lastListeners = new LastListeners(clock, reporter, shutdownMs));
    const service: RoomService = {
      createRoom: (given) => this.desk.create(given),
      findRoom: (name) => this.desk.find(name),
    };
    const rooms = (this.rooms = new OpenRooms({
      room: { clock, reporter, counters, hooks, lastListeners, service },
      limits,
      directory,
      afterTick: this.frames.flush,
    }));
    const isCluster = !!options.cluster;
    const finder = new RoomFinder({ rooms, directory, clock, isCluster });
    const watchers = (this.#watchers = new RoomWatchers({ directory, clock, wire, silenceMs }));
    this.desk = new RoomDesk({ settings, clock, reporter, rooms, directory });

    const createDetector =
      options.createLossDetector ?? ((handler, limits) => new LossDetector(handler, limits));
    const { datagrams } = options;
    const native = { settings, clock, wire, counters, resources, createDetector, datagrams };
    const plain = { settings, clock, resources, messages: new PlainMessages(codec) };
    const meter = new Meter({ limits, clock, logger: reporter.logger, resources });
    const { store } = options;
    const summon = (name: string): Promise<unknown> => this.desk.summon(name);
    rooms.keeper = this.#saved =
      store &&
      new SavedRooms({
        store,
        settings,
        clock,
        reporter,
        counters,
        meter,
        lastListeners,
        rooms,
        isCluster,
        summon,
      });
    this.gateway = new Gateway(
      { limits, clock, wire, counters, reporter, meter },
      {
        settings,
        clock,
        wire,
        reporter,
        directory,
        finder,
        watchers,
        authenticate: options.authenticate?.bind(options),
        openSession: (connection, seat, hello) =>
          hello
            ? new NativeSession(native, connection, seat, hello)
            : new PlainSession(plain, connection, seat),
        openWatch: (connection, filter) =>
          void new WatchSession({ settings, clock, watchers }, connection, filter),
      },
    );
  }

  /** Resolves when no room is left here. */
  drain(graceMs: number): Promise<void> {
    return this.#saved?.handOver.run(graceMs) ?? this.rooms.drain(graceMs);
  }

  stats(): ServerStats {
    const { counters } = this;
    const stats: ServerStats = {
      ...counters,
      refusals: { ...counters.refusals },
      connections: this.gateway.connections.size,
      rooms: this.rooms.byName.size,
      players: 0,
      playersAway: 0,
      playersOnDatagrams: 0,
      spectators: 0,
      watchers: this.#watchers.size,
      roundTripMs: 0,
      maxRoundTripMs: 0,
      draining: this.rooms.draining,
    };
    let measured = 0;
    for (const room of this.rooms.byName.values()) {
      for (const { away, plain, lane, spectator, stats: link } of room.seats.values()) {
        stats[spectator ? "spectators" : "players"]++;
        stats.packetsArrived += link.packetsArrived;
        stats.packetsLost += link.packetsLost;
        if (spectator) continue;
        if (away) stats.playersAway++;
        if (lane === "datagram") stats.playersOnDatagrams++;
        if (away || plain) continue;
        stats.roundTripMs += (link.roundTripMs - stats.roundTripMs) / ++measured;
        stats.maxRoundTripMs = Math.max(stats.maxRoundTripMs, link.roundTripMs);
      }
    }
    return stats;
  }
}
