import { bitsFor } from "./field-codec.ts";
import { GameError } from "./game-error.ts";
import type { FieldSet, Game } from "./game.ts";
import { Shape, sortedEntries } from "./shape.ts";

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

/** A game's definition, made ready for reading and writing. */
export class Schema {
  /** The three built-in types, then the game's. */
  readonly types: readonly Shape[];
  readonly typeBits: number;
  readonly events: readonly Shape[];
  readonly unreliable: readonly string[];
  readonly input: Shape | undefined;
  readonly params: Shape;
  /** Equal at both ends if their definitions are. */
  readonly fingerprint: number;

  constructor(game: Game = {}) {
    const types: [string, FieldSet | undefined][] = [
      ["state", game.state],
      ["seat", SEAT],
      ["player", PLAYER],
    ];
    for (const [name, set] of sortedEntries(game.entities))
      types.push([name, { ...set, ...JUMPS }]);
    this.types = types.map(([name, set], index) => new Shape(name, set, index));
    this.typeBits = bitsFor(types.length - 1);
    this.events = sortedEntries(game.events).map(([name, set], at) => new Shape(name, set, at));
    this.unreliable = [...(game.unreliable ?? [])].sort();
    this.input = game.input && new Shape("input", game.input);
    this.params = new Shape("params", game.params);
    const { state = {}, entities = {}, events = {}, input = null, params = {} } = game;
    this.fingerprint = fingerprintOf([state, entities, events, this.unreliable, input, params]);
  }

  inputShape(): Shape {
    if (this.input) return this.input;
    throw new GameError("UNKNOWN_NAME", "The game has no input.");
  }

  event(name: string): Shape {
    const shape = this.events.find((event) => event.name === name);
    if (shape) return shape;
    throw new GameError("UNKNOWN_NAME", `The game has no event "${name}".`);
  }
}

/** 32-bit FNV-1a over the UTF-16 units of JSON in which each object is a list of sorted pairs. */
function fingerprintOf(parts: unknown): number {
  const json = JSON.stringify(parts, (_, value: unknown) =>
    value && typeof value === "object" && !Array.isArray(value)
      ? sortedEntries(value as Record<string, unknown>)
      : value,
  );
  let hash = 0x811c9dc5;
  for (let at = 0; at < json.length; at++) hash = Math.imul(hash ^ json.charCodeAt(at), 0x1000193);
  return hash >>> 0;
}
