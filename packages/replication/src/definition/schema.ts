import { bitsFor, type Warn } from "./field-codec.ts";
import type { FieldSet } from "./field.ts";
import { GameError } from "./game-error.ts";
import type { Game } from "./game.ts";
import { Shape } from "./shape.ts";
import { sortedEntries } from "./values.ts";

/** The room's own state, which is the entity with id 0. */
export const STATE_TYPE = 0;
/** A player's place in the room, which everyone sees. */
export const SEAT_TYPE = 1;
/** A player's `x`, `y` and `status`. It has the same id as the seat. */
export const PLAYER_TYPE = 2;

const JUMPS: FieldSet = { $jumps: { kind: "uint", bits: 4 } };
const PLAYER: FieldSet = {
  ...JUMPS,
  x: { kind: "float32" },
  y: { kind: "float32" },
  status: { kind: "uint", bits: 32 },
};
/** The private fields are the server's latest correction of the player's own state. */
const SEAT: FieldSet = {
  away: { kind: "bool" },
  corrections: { kind: "uint", bits: 16, private: true },
  x: { kind: "float32", private: true },
  y: { kind: "float32", private: true },
  status: { kind: "uint", bits: 32, private: true },
};

export interface RequestShapes {
  readonly args: Shape;
  readonly result: Shape;
}

/** Picks one set of fields from a definition, if that has it. */
export type PickFields = (game: Game) => FieldSet | undefined;
export type MakeShape = (name: string, pick: PickFields, index: number) => Shape;

/** A game's definition, made ready for reading and writing. */
export class Schema {
  readonly game: Game;
  /** The three built-in types, then the game's. */
  readonly types: readonly Shape[];
  /** Only the game's. */
  readonly entityTypes: readonly Shape[];
  readonly typeBits: number;
  readonly events: readonly Shape[];
  readonly unreliable: readonly string[];
  readonly requests: readonly RequestShapes[];
  readonly input: Shape | undefined;
  readonly params: Shape;
  /** Equal at both ends if their definitions are. */
  readonly fingerprint: number;

  constructor(
    game: Game = {},
    warn?: Warn,
    make: MakeShape = (name, pick, index) => new Shape(name, pick(game), index, warn),
  ) {
    const { state = {}, entities = {}, events = {}, input = null, params = {}, requests } = game;
    const names = (part: object = {}): string[] => Object.keys(part).sort();
    this.game = game;
    this.types = [
      make("state", ({ state = {} }) => state, STATE_TYPE),
      make("seat", () => SEAT, SEAT_TYPE),
      make("player", () => PLAYER, PLAYER_TYPE),
      ...names(entities).map((name, at) => {
        const pick: PickFields = ({ entities }) => {
          const set = named(entities, name);
          return set && { ...set, ...JUMPS };
        };
        return make(name, pick, PLAYER_TYPE + 1 + at);
      }),
    ];
    this.entityTypes = this.types.slice(PLAYER_TYPE + 1);
    this.typeBits = bitsFor(this.types.length - 1);
    this.events = names(events).map((name, at) => make(name, (it) => named(it.events, name), at));
    this.unreliable = [...(game.unreliable ?? [])].sort();
    this.requests = names(requests).map((name, at) => ({
      args: make(name, (it) => named(it.requests, name)?.args ?? {}, at),
      result: make(`${name}'s result`, (it) => named(it.requests, name)?.result ?? {}, at),
    }));
    this.input = game.input && make("input", ({ input = {} }) => input, 0);
    this.params = make("params", ({ params = {} }) => params, 0);
    // A game without requests has the fingerprint that it had before there were any.
    const parts = [state, entities, events, this.unreliable, input, params];
    this.fingerprint = hashOf(canonical(this.requests.length > 0 ? [...parts, requests] : parts));
  }

  entityType(name: string): Shape | undefined {
    return this.entityTypes.find((type) => type.name === name);
  }

  inputShape(): Shape {
    return this.input ?? this.lacks("input");
  }

  event(name: string): Shape {
    return this.events.find((event) => event.name === name) ?? this.lacks(`event "${name}"`);
  }

  request(name: string): RequestShapes {
    return this.requests.find(({ args }) => args.name === name) ?? this.lacks(`request "${name}"`);
  }

  protected lacks(what: string): never {
    throw new GameError("UNKNOWN_NAME", `The game has no ${what}.`);
  }
}

function named<Value>(part: Readonly<Record<string, Value>> = {}, name: string): Value | undefined {
  return Object.hasOwn(part, name) ? (part[name] ?? ({} as Value)) : undefined;
}

/** JSON in which each object is a list of sorted pairs. */
export function canonical(parts: unknown): string {
  return JSON.stringify(parts, (_, value: unknown) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? sortedEntries(value as Record<string, unknown>)
      : value,
  );
}

/** 32-bit FNV-1a over UTF-16 units. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return hash >>> 0;
}
