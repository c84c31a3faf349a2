// Playing with a server whose definition has grown or shrunk. The client reads and writes by the
// server's definition, and converts each value between that and its own, matching parts by name.
import { codecOf } from "./codec-of.ts";
import { defineGame } from "./define-game.ts";
import type { FieldSet, FieldSpec } from "./field.ts";
import { GameError } from "./game-error.ts";
import type { Game } from "./game.ts";
import { canonical, Schema } from "./schema.ts";
import { Shape } from "./shape.ts";
import { type Fields, frozen, ownValue } from "./values.ts";

type Convert = (value: never) => unknown;
/** What to do with an enum's name that the other definition lacks. */
type Lacking = (path: string, name: string, first: string) => string | undefined;

export class AdaptedSchema extends Schema {
  /** Throws `GAME_MISMATCH` if a field that both have is of another kind. */
  constructor(own: Game, serversJson: string) {
    const servers = parse(serversJson);
    super(servers, undefined, (name, pick, index) => {
      const [theirs, ours] = [pick(servers)!, pick(own)];
      const isSame = canonical(theirs) === canonical(ours);
      return isSame ? new Shape(name, theirs, index) : new AdaptedShape(name, theirs, index, ours);
    });
  }

  protected override lacks(what: string): never {
    return outdated(what);
  }
}

function parse(json: string): Game {
  try {
    const game = JSON.parse(json) as Game;
    // A null stands for a set that was left undefined, which counts in the fingerprint.
    defineGame(JSON.parse(json, (_, part: unknown) => part ?? undefined) as Record<never, never>);
    return game;
  } catch {
    throw new GameError("GAME_MISMATCH", "The server's game cannot be read. Reload the page.");
  }
}

function outdated(what: string): never {
  throw new GameError("OUTDATED", `The server's game has no ${what}. Reload the page.`);
}

class AdaptedShape extends Shape {
  override readonly fit: Shape["fit"];
  readonly #own: Shape;
  readonly #toOwn: Convert;
  readonly #toServers: Convert;

  constructor(name: string, theirs: FieldSet, index: number, ours: FieldSet | undefined) {
    super(name, theirs, index);
    const [from, to] = [theirs, ours].map((set): FieldSpec => {
      const fields = { ...set };
      delete fields.$jumps;
      return { kind: "struct", fields };
    });
    this.fit = ours ? "adapted" : "unknown";
    this.#own = new Shape(name, ours);
    this.#toOwn = converter(name, from!, to!, (_path, _name, first) => first);
    this.#toServers = converter(name, to!, from!, (path, name) => outdated(`"${name}" in ${path}`));
  }

  override store(given: unknown, required: boolean): unknown[] {
    const all = Object.entries(this.#own.toFields(this.#own.store(given, required)));
    // What is left out starts as the server has it.
    const fields = Object.fromEntries(
      all.filter(([name]) => ownValue(given as object, name) !== undefined),
    );
    return super.store(this.#toServers(fields as never), false);
  }

  override toFields(values: readonly unknown[]): Fields {
    return { ...(this.#toOwn(super.toFields(values) as never) as Fields) };
  }
}

function converter(path: string, from: FieldSpec, to: FieldSpec, lacking: Lacking): Convert {
  const withoutParts = (spec: FieldSpec): string =>
    canonical({ ...spec, fields: 0, names: 0, key: 0, item: 0 });
  if (withoutParts(from) !== withoutParts(to)) {
    throw new GameError("GAME_MISMATCH", `${path} has another kind or size at the server.`);
  }
  if (canonical(from) === canonical(to)) return (value) => value;
  if (to.kind === "enum") {
    return (name: string) =>
      name === undefined || to.names.includes(name) ? name : lacking(path, name, to.names[0]!);
  }
  const convert = partsConverter(path, from, to, lacking);
  // A part that did not change stays the same object.
  const converted = new WeakMap<object, object>();
  return (value: never) => {
    if (value === null || value === undefined) return value;
    if (to.kind === "optional") return convert(value);
    if (!converted.has(value)) converted.set(value, frozen(convert(value) as object));
    return converted.get(value);
  };
}

function partsConverter(path: string, from: FieldSpec, to: FieldSpec, lacking: Lacking): Convert {
  if (to.kind === "struct") {
    const { fields } = from as typeof to;
    const members = Object.entries(to.fields).map(([name, spec]): [string, Convert] => {
      const inner = `${path}.${name}`;
      const { initial } = codecOf(inner, spec);
      const has = Object.hasOwn(fields, name);
      return [name, has ? converter(inner, fields[name]!, spec, lacking) : () => initial];
    });
    return (value: Fields) =>
      Object.fromEntries(
        members.map(([name, each]) => [name, each(ownValue(value, name) as never)]),
      );
  }
  const [source, target] = [from, to] as Extract<FieldSpec, { kind: "map" }>[];
  const item = converter(path, source!.item, target!.item, lacking);
  if (to.kind === "optional") return item;
  if (to.kind !== "map") return (items: never[]) => items.map(item);
  // An entry whose key is unknown is passed over.
  const key = converter(path, source!.key, to.key, (...args) => void lacking(...args));
  return (map: Map<never, never>) =>
    new Map(
      Array.from(map, ([name, each]) => [key(name), item(each)] as const).filter(
        ([name]) => name !== undefined,
      ),
    );
}
