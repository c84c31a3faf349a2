import { posix } from "node:path";
import { type Character, readAnimation, readCharacter } from "@rask/resource-formats";
import type { ResourceLimits } from "../limits.ts";
import {
  animationContent,
  characterContent,
  checkSize,
  plainContent,
  toResource,
} from "./content.ts";
import { kindOf } from "./file-kinds.ts";
import { checking, refusal } from "./resource-error.ts";
import { checkName, ID_RULE, idFromName, isId, normalName, resolveName } from "./resource-name.ts";
import {
  idsNeededBy,
  type Resource,
  type ResourceTypeName,
  TYPE_NAMES,
  typeName,
  TYPES,
} from "./resource.ts";

export interface SetResourceOptions {
  /** By default it follows from the options below, the resource replaced, or the name's ending. */
  readonly type?: ResourceTypeName | number;
  /** By default that of the resource replaced, or the one that the name gives. */
  readonly id?: number;
  /** Makes a character of Spine JSON, with `texture`. Further pages must be textures already. */
  readonly atlas?: Uint8Array;
  /** The PNG of the atlas's first page. */
  readonly texture?: Uint8Array;
  /** Makes an animation of Spine JSON, for the character of this name. */
  readonly character?: string;
}

interface Stock {
  get(name: string): Resource | undefined;
  byId(id: number): Resource | undefined;
}

/** Checks what game code hands over, and makes a resource of a copy of it. */
export function runTimeResource(
  givenName: string,
  bytes: Uint8Array,
  options: SetResourceOptions,
  stock: Stock,
  limits: ResourceLimits,
): Resource {
  if (typeof givenName !== "string") {
    throw refusal(String(givenName), "INVALID_NAME", "the name must be a string.");
  }
  const name = normalName(givenName);
  checkName(name);
  if (!ArrayBuffer.isView(bytes) || bytes.BYTES_PER_ELEMENT !== 1) {
    throw refusal(name, "INVALID_ARGUMENT", "expected its bytes as a Uint8Array.");
  }
  checkSize(name, bytes.length, limits);
  const old = stock.get(name);
  const id = options.id ?? old?.id ?? idFromName(name);
  if (!isId(id)) throw refusal(name, "INVALID_ARGUMENT", `its id must be ${ID_RULE}.`);
  const type = typeOf(name, options, old);

  if (type === "character") {
    const content = characterContent(name, partsOf(name, bytes, options, old, limits), limits);
    const pages = (content.facts.pages as string[]).map((page, index) => ({
      name: page,
      id: index === 0 ? id : pageId(name, page, old, stock),
    }));
    return toResource(name, id, content, pages);
  }
  if (type === "animation") {
    // The low byte of a version number cannot start JSON.
    const whole = bytes[0] === 1 ? checking(name, () => readAnimation(bytes, limits)) : undefined;
    const knownId =
      whole?.characterId ?? (old?.type === TYPES.animation ? idsNeededBy(old)[0] : -1);
    const character = options.character ? stock.get(options.character) : stock.byId(knownId!);
    if (character?.type !== TYPES.character) {
      const cause = `there is no character ${options.character ?? "for this animation"}`;
      throw refusal(
        name,
        "MISSING_CHARACTER",
        `${cause}. Add it, and give its name as "character".`,
      );
    }
    return toResource(name, id, animationContent(name, whole?.json ?? bytes, character, limits));
  }
  const kind = type === "file" && !options.type && kindOf(name) === "atlas" ? "atlas" : type;
  return toResource(name, id, plainContent(name, kind, new Uint8Array(bytes), limits));
}

function typeOf(name: string, options: SetResourceOptions, old?: Resource): ResourceTypeName {
  const implied =
    options.atlas || options.texture ? "character" : options.character ? "animation" : undefined;
  const type = typeName(options.type ?? implied ?? old?.type ?? typeName(kindOf(name)) ?? "file");
  if (type && type === (implied ?? type)) return type;
  const allowed = implied ? `${implied}, with these options` : `one of ${TYPE_NAMES.join(", ")}`;
  throw refusal(name, "INVALID_ARGUMENT", `its type must be ${allowed}.`);
}

function partsOf(
  name: string,
  bytes: Uint8Array,
  options: SetResourceOptions,
  old: Resource | undefined,
  limits: ResourceLimits,
): Character {
  // A whole character has its PNG after three lengths.
  const isWhole = String.fromCharCode(...bytes.subarray(12, 16)) === "\x89PNG";
  const source = isWhole ? bytes : old?.type === TYPES.character ? old.data : undefined;
  const known = source && checking(name, () => readCharacter(source, limits));
  const atlas = options.atlas ?? known?.atlas;
  const texture = options.texture ?? known?.texture;
  if (atlas && texture) return { atlas, texture, animation: isWhole ? known!.animation : bytes };
  const [code, option] = atlas
    ? (["MISSING_PAGE", "texture"] as const)
    : (["MISSING_ATLAS", "atlas"] as const);
  throw refusal(name, code, `a new character needs its ${option}. Give the bytes as "${option}".`);
}

function pageId(name: string, page: string, old: Resource | undefined, stock: Stock): number {
  const known = old?.pages.slice(1).find((other) => other.name === page);
  if (known) return known.id;
  const pageName = resolveName(posix.dirname(name), page);
  const texture = stock.get(pageName);
  if (texture?.type === TYPES.texture) return texture.id;
  throw refusal(name, "MISSING_PAGE", `its atlas has a further page. Set ${pageName} first.`);
}
