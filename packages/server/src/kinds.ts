import { RaskError } from "@rask/connection";
import { defineGame, GameError } from "@rask/replication";
import { Schema } from "@rask/replication/internal-server";
import { checkFunctions, checkInteger, checkKeys, type Limits } from "./limits.ts";
import { KIND_OPTION_NAMES, type KindOptions, type ServerOptions } from "./options.ts";

/** A kind of room: its options, checked and with their defaults. They never change. */
export interface Kind extends Readonly<Pick<KindOptions, "loadRoom" | "onRoom" | "migrate">> {
  /** Undefined for the kind that the server's own options describe. */
  readonly name: string | undefined;
  readonly limits: Limits;
  readonly schema: Schema;
  readonly admitOutdated: boolean;
  readonly roomCapacity: number;
  readonly spectatorCapacity: number;
  readonly tickRate: number;
  readonly sendRate: number;
}

type Warn = (message: string) => void;

export class Kinds {
  readonly #byName: Map<string | undefined, Kind> = new Map();

  constructor(options: ServerOptions, limits: Limits, warn: Warn) {
    const { kinds, game, loadRoom, onRoom, cluster } = options;
    const own = kindOf(undefined, options, undefined, limits, warn);
    if (!kinds || game || loadRoom || onRoom) this.#byName.set(undefined, own);
    if (kinds === undefined) return;

    const named = Array.isArray(kinds) ? [] : Object.entries(kinds ?? {});
    if (
      named.length === 0 ||
      named.some(([name, kind]) => !name || typeof kind !== "object" || !kind)
    ) {
      throw new RaskError(
        "BAD_OPTION",
        "kinds must name kinds, as in { table: { game, onRoom } }.",
      );
    }
    if (cluster && !cluster.ask) {
      throw new RaskError("BAD_OPTION", "kinds need a cluster that has `ask`. Upgrade it.");
    }
    for (const [name, kind] of named) {
      checkKeys(`kinds.${name}`, kind, KIND_OPTION_NAMES);
      this.#byName.set(name, kindOf(name, kind, own, limits, warn));
    }
  }

  /** The kind of every room, on a server without `kinds`. */
  get only(): Kind | undefined {
    return this.#byName.size === 1 ? this.#byName.get(undefined) : undefined;
  }

  get(name: string | undefined): Kind {
    const kind = this.#byName.get(name);
    if (kind) return kind;
    const names = [...this.#byName.keys()].filter(Boolean).join(", ");
    const message = names ? `The kind must be one of: ${names}.` : "The server has no kinds.";
    throw new RaskError("UNKNOWN_KIND", message);
  }
}

function kindOf(
  name: string | undefined,
  options: KindOptions,
  usual: Kind | undefined,
  limits: Limits,
  warn: Warn,
): Kind {
  const path = name === undefined ? "" : `kinds.${name}.`;
  const integer = (
    key: "tickRate" | "sendRate" | "roomCapacity" | "spectatorCapacity",
    initial: number,
    min: number,
    max?: number,
  ): number => checkInteger(path + key, options[key] ?? initial, min, max);
  checkFunctions(path, options, ["loadRoom", "onRoom", "migrate"]);
  const tickRate = integer("tickRate", usual?.tickRate ?? 30, 1, 1000);
  // A kind that ticks faster also sends faster, unless the server holds its sending back.
  const maxSendRate = usual && usual.sendRate < usual.tickRate ? usual.sendRate : tickRate;
  return {
    name,
    limits,
    tickRate,
    sendRate: integer("sendRate", Math.min(tickRate, maxSendRate), 1, tickRate),
    roomCapacity: integer("roomCapacity", usual?.roomCapacity ?? 2, 1),
    spectatorCapacity: integer("spectatorCapacity", usual?.spectatorCapacity ?? 0, 0),
    schema: checkSizes(new Schema(options.game && defineGame(options.game as never), warn), limits),
    admitOutdated: !!(options.admitOutdated ?? usual?.admitOutdated),
    loadRoom: options.loadRoom?.bind(options),
    onRoom: options.onRoom?.bind(options),
    migrate: options.migrate?.bind(options),
  };
}

function checkSizes(schema: Schema, { maxEntityBytes }: Limits): Schema {
  for (const { name, maxBits } of schema.types) {
    if (maxBits <= maxEntityBytes * 8) continue;
    const size = `${name} can take ${Math.ceil(maxBits / 8)} bytes`;
    const advice = "Lower its fields' limits, split it, or raise limits.maxEntityBytes";
    throw new GameError("BAD_DEFINITION", `${size}. ${advice} (${maxEntityBytes}).`);
  }
  return schema;
}
