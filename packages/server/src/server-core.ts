import type { Context } from "./context.ts";
import { Gateway } from "./sessions/gateway.ts";
import { Lobby } from "./rooms/matchmaker.ts";
import type { ServerStats } from "./stats.ts";

/** A server without its I/O: it runs rooms for the sockets that it is handed. */
export class Hub {
  readonly lobby: Lobby;
  readonly gateway: Gateway;
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
    this.lobby = new Lobby(context);
    this.gateway = new Gateway(context, this.lobby);
    context.resources.onChange((resource, removed) => {
      for (const room of this.lobby.rooms.values()) {
        for (const seat of room.players.values()) seat.session?.resourceChanged(resource, removed);
      }
    });
  }

  stats(): ServerStats {
    const { counters } = this.#context;
    const stats: ServerStats = {
      ...counters,
      refusals: { ...counters.refusals },
      connections: this.gateway.connections.size,
      rooms: this.lobby.rooms.size,
      players: 0,
      playersAway: 0,
      playersOnDatagrams: 0,
      roundTripMs: 0,
      maxRoundTripMs: 0,
      draining: this.lobby.draining,
    };
    let measured = 0;
    for (const room of this.lobby.rooms.values()) {
      for (const { away, plain, lane, stats: link } of room.players.values()) {
        stats.players++;
        stats.packetsArrived += link.packetsArrived;
        stats.packetsLost += link.packetsLost;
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
