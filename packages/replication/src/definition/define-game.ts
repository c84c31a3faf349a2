import { codecOf } from "./codec-of.ts";
import type { FieldSet, FieldSpec } from "./field.ts";
import { GameError } from "./game-error.ts";
import type { Game } from "./game.ts";
import { PACKET_FIELD_BYTES } from "./shape.ts";

const MAX_DEPTH = 16;
/** Enums of one name in a struct. A game that grows starts with a few. */
const MAX_CONSTANTS = 8;
const PARTS = ["state", "entities", "events", "unreliable", "requests", "input", "params"];
const KEY_KINDS = ["string", "uint", "enum", "ref"];

/** Checks a game's definition and returns it. Both ends import the result. */
export function defineGame<const G extends Game>(
  game: G & { readonly [Key in Exclude<keyof G, keyof Game>]: never } & {
    readonly unreliable?: readonly (keyof G["events"])[];
  },
): G {
  for (const [part] of entriesOf("The game", game)) {
    if (!PARTS.includes(part)) refuse(part, `is no part of a game. Use ${PARTS.join(", ")}`);
  }
  const { state, entities, events, unreliable, requests, input, params }: Game = game;
  checkFields("state", state);
  checkFields("input", input);
  checkFields("params", params);
  if (
    input &&
    codecOf("input", { kind: "struct", fields: input }).maxBits > PACKET_FIELD_BYTES * 8
  ) {
    refuse("input", `must fit ${PACKET_FIELD_BYTES} bytes. Lower its limits, or use an event`);
  }
  for (const [name, set] of entriesOf("entities", entities)) checkFields(name, set, true);
  for (const [name, set] of entriesOf("events", events)) checkFields(name, set);
  for (const [name, request] of entriesOf("requests", requests)) {
    for (const [part, set] of entriesOf(name, request as Record<string, FieldSet>)) {
      if (part === "args" || part === "result") checkFields(`${name}.${part}`, set);
      else refuse(`${name}.${part}`, "is no part of a request. Put it in args or result");
    }
  }
  if (unreliable && !Array.isArray(unreliable)) refuse("unreliable", "must list event names");
  for (const name of unreliable ?? []) {
    if (!Object.hasOwn(events ?? {}, name)) refuse(`unreliable: ${name}`, "is not an event");
  }
  return game;
}

function checkFields(owner: string, set: FieldSet | undefined, isEntity: boolean = false): void {
  for (const [name, spec] of entriesOf(owner, set)) {
    const path = `${owner}.${name}`;
    if (isEntity && (name === "id" || name === "owner")) refuse(path, "is a reserved name");
    checkField(path, spec, 0);
    if (!isEntity) checkPublic(path, spec);
    if (spec.private && spec.groupOnly) refuse(path, "needs only groupOnly, which has the owner");
  }
}

function checkPublic(path: string, spec: FieldSpec): void {
  if (!spec.private && !spec.groupOnly) return;
  refuse(path, "cannot be private or groupOnly: only an entity's own fields can. Move it there");
}

function checkField(path: string, spec: FieldSpec, depth: number): void {
  const count = (name: string, value: number, max: number): void => {
    if (!Number.isInteger(value) || value < 1 || value > max) {
      refuse(path, `needs ${name} from 1 to ${max}`);
    }
  };
  const checkPart = (suffix: string, part: FieldSpec): void => {
    checkField(path + suffix, part, depth + 1);
    checkPublic(path + suffix, part);
  };
  // Parts of no bits would let a few bytes stand for millions of them.
  const hasBits = (part: FieldSpec): boolean => codecOf(path, part).maxBits > 0;
  const checkItems = (item: FieldSpec): void => {
    if (hasBits(item)) return;
    refuse(path, "has items that can hold only one value. Count them in a uint");
  };
  if (depth > MAX_DEPTH) refuse(path, `is over ${MAX_DEPTH} levels deep. Use json for a tree`);
  switch (spec?.kind) {
    case "bool":
    case "float32":
    case "float64":
    case "ref":
      return;
    case "uint":
    case "int":
    case "angle":
      return count("bits", spec.bits, 32);
    case "string":
    case "bytes":
    case "json":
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
      checkPart("", spec.item);
      if (/bytes|list|array|struct|map|optional|json/.test(spec.item.kind)) {
        refuse(path, `cannot be a list of ${spec.item.kind}. Use field.array`);
      }
      if (depth > 0) checkItems(spec.item);
      return count("maxLength", spec.maxLength, 2 ** 16);
    case "array":
      checkPart("[]", spec.item);
      checkItems(spec.item);
      return count("maxLength", spec.maxLength, 2 ** 24);
    case "map":
      if (!KEY_KINDS.includes(spec.key?.kind) || !spec.item?.kind) {
        refuse(path, `needs a key of ${KEY_KINDS.join(", ")}, then an item, then its maxSize`);
      }
      checkPart("'s key", spec.key);
      checkPart("[]", spec.item);
      return count("maxSize", spec.maxSize, 2 ** 24);
    case "optional":
      return checkPart("", spec.item);
    case "struct": {
      let constants = 0;
      for (const [name, part] of entriesOf(path, spec.fields ?? refuse(path, "needs fields"))) {
        checkPart(`.${name}`, part);
        if (hasBits(part) || (part.kind === "enum" && ++constants <= MAX_CONSTANTS)) continue;
        refuse(`${path}.${name}`, "can hold only one value. Leave it out");
      }
      return;
    }
    default:
      refuse(path, "is not a field. Make one with a function of `field`, such as field.struct");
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
