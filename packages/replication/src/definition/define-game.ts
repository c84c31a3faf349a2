import { fieldCodec } from "./field-codec.ts";
import type { FieldSpec } from "./field.ts";
import { GameError } from "./game-error.ts";
import type { FieldSet, Game } from "./game.ts";

/** What is left of a packet's 1,100 bytes after the longest headers. */
const MAX_RECORD_BYTES = 1024;
const PARTS = ["state", "entities", "events", "unreliable", "input", "params"];

/** Checks a game's definition and returns it. Both ends import the result. */
export function defineGame<const G extends Game>(
  game: G & { readonly [Key in Exclude<keyof G, keyof Game>]: never } & {
    readonly unreliable?: readonly (keyof G["events"])[];
  },
): G {
  for (const [part] of entriesOf("The game", game)) {
    if (!PARTS.includes(part)) refuse(part, `is no part of a game. Use ${PARTS.join(", ")}`);
  }
  const { state, entities, events, unreliable, input, params }: Game = game;
  checkFields("state", state, MAX_RECORD_BYTES);
  checkFields("input", input, MAX_RECORD_BYTES);
  checkFields("params", params);
  for (const [name, set] of entriesOf("entities", entities)) {
    checkFields(name, set, MAX_RECORD_BYTES, true);
  }
  for (const [name, set] of entriesOf("events", events)) checkFields(name, set);
  if (unreliable && !Array.isArray(unreliable)) refuse("unreliable", "must list event names");
  for (const name of unreliable ?? []) {
    if (!Object.hasOwn(events ?? {}, name)) refuse(`unreliable: ${name}`, "is not an event");
  }
  return game;
}

function checkFields(
  owner: string,
  set: FieldSet | undefined,
  maxBytes: number = Infinity,
  isEntity: boolean = false,
): void {
  let bits = 0;
  for (const [name, spec] of entriesOf(owner, set)) {
    const path = `${owner}.${name}`;
    if (isEntity && (name === "id" || name === "owner")) refuse(path, "is a reserved name");
    checkField(path, spec);
    if (spec.private && !isEntity) refuse(path, "cannot be private: only entities have an owner");
    bits += fieldCodec(path, spec).maxBits;
  }
  if (bits > maxBytes * 8) {
    const size = `can take ${Math.ceil(bits / 8)} bytes, but must fit ${maxBytes} in one packet`;
    refuse(owner, `${size}. Lower its limits, split it, or use an event`);
  }
}

function checkField(path: string, spec: FieldSpec): void {
  const count = (name: string, value: number, max: number): void => {
    if (!Number.isInteger(value) || value < 1 || value > max) {
      refuse(path, `needs ${name} from 1 to ${max}`);
    }
  };
  switch (spec?.kind) {
    case "bool":
    case "float32":
    case "ref":
      return;
    case "uint":
    case "int":
    case "angle":
      return count("bits", spec.bits, 32);
    case "string":
    case "bytes":
      return count("maxBytes", spec.maxBytes, 2 ** 24);
    case "fixed": {
      const steps = (spec.max - spec.min) / spec.step;
      if ([spec.min, spec.max].every(Number.isFinite) && spec.step > 0) {
        if (steps > 1 - 1e-6 && steps <= 2 ** 32 - 1) return;
      }
      return refuse(path, "needs min below max, and from 1 to 2^32 - 1 steps between them");
    }
    case "enum": {
      const { names } = spec;
      const isText = Array.isArray(names) && names.every((name) => typeof name === "string");
      if (isText && names.length > 0 && new Set(names).size === names.length) return;
      return refuse(path, "needs a list of different names");
    }
    case "list":
      checkField(path, spec.item);
      if (spec.item.private || spec.item.kind === "bytes" || spec.item.kind === "list") {
        refuse(path, "cannot hold lists, bytes or private items");
      }
      return count("maxLength", spec.maxLength, 2 ** 16);
    default:
      refuse(path, "is not a field. Make one with a function of `field`");
  }
}

function entriesOf<Value>(
  path: string,
  set: Readonly<Record<string, Value>> | undefined = {},
): [string, Value][] {
  if (typeof set !== "object" || set === null) refuse(path, "must be an object");
  const entries = Object.entries(set);
  for (const [name] of entries) {
    if (name.startsWith("$") || name === "__proto__") refuse(name, "is a reserved name");
  }
  return entries;
}

function refuse(path: string, problem: string): never {
  throw new GameError("BAD_DEFINITION", `${path} ${problem}.`);
}
