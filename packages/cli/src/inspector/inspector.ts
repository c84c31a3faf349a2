import type { Player, Room, Server } from "@rask/server";
import { costsOf } from "./costs.ts";
import { RoomSampler } from "./room-sampler.ts";
import { branchesOf } from "./room-tree.ts";
import { treeOf } from "./tree.ts";
import type { PlayerLine, RoomView, View } from "./view.ts";

const MAX_LISTED_ROOMS = 200;

/** Answers the page's questions. Only the rooms that somebody is looking at are profiled. */
export class Inspector {
  readonly #server: Server;
  readonly #samplers: Map<Room, RoomSampler> = new Map();

  constructor(server: Server) {
    this.#server = server;
  }

  /** The query has a `room`, a `viewer`, the branches that are `toggled`, and a `search` for rooms. */
  view(query: URLSearchParams): View {
    const { rooms } = this.#server;
    const found = [...rooms.values()].filter(({ name }) =>
      name.includes(query.get("search") ?? ""),
    );
    const room = rooms.get(query.get("room") ?? "") ?? found[0];
    return {
      rooms: found.slice(0, MAX_LISTED_ROOMS).map(({ name, kind, players, capacity }) => ({
        name,
        kind,
        players: players.size,
        capacity,
      })),
      roomCount: rooms.size,
      room: room && this.#viewOf(room, query),
    };
  }

  #viewOf(room: Room, query: URLSearchParams): RoomView {
    const sampler =
      this.#samplers.get(room) ?? new RoomSampler(room, () => this.#samplers.delete(room));
    const everyone = [...room.players.values(), ...room.spectators.values()];
    const viewer = everyone.find(({ id }) => `${id}` === query.get("viewer"));
    this.#samplers.set(room, sampler);
    sampler.keepOn();
    return {
      name: room.name,
      tick: room.tick,
      players: everyone.map(lineOf),
      history: sampler.history,
      costs: costsOf(sampler.recent),
      unhandled: sampler.unhandled,
      viewer: viewer?.id,
      tree: treeOf(branchesOf(room, viewer, sampler.profile), new Set(query.getAll("toggled"))),
    };
  }
}

function lineOf({ id, params, user, away, plain, lane, spectator, stats }: Player): PlayerLine {
  const names = [params, user].map((holder) => (holder as { name?: unknown } | undefined)?.name);
  return {
    id,
    name: names.find((name) => typeof name === "string") ?? "",
    status: away ? "away" : plain ? "plain" : lane,
    spectator,
    roundTripMs: stats.roundTripMs,
    lossRate: stats.lossRate,
  };
}
