import { createHash } from "node:crypto";
import {
  type Character,
  DEFAULT_FORMAT_LIMITS,
  type FormatLimits,
  readAnimation,
  readAtlas,
  readCharacter,
  readJson,
  readSkeleton,
  readSound,
  readTexture,
  writeAnimation,
  writeCharacter,
} from "@rask/resource-formats";
import type { ResourceLimits } from "../limits.ts";
import { checking, refusal } from "./resource-error.ts";
import { type Resource, TYPES } from "./resource.ts";

export type Facts = Readonly<Record<string, string | number | boolean | readonly string[]>>;

/** Checked bytes: a resource but for its name and id. */
export interface Content {
  readonly type: number;
  readonly data: Uint8Array;
  readonly hash: Uint8Array;
  readonly facts: Facts;
}

/** The kinds that are one file, served as it is. */
export type PlainKind = "texture" | "sound" | "atlas" | "json" | "file";

export function withDefaults<More extends object>(
  given: Partial<ResourceLimits>,
  moreDefaults: More,
): FormatLimits & More {
  const limits: Record<string, number> = { ...DEFAULT_FORMAT_LIMITS, ...moreDefaults };
  for (const name of Object.keys(limits) as (keyof ResourceLimits)[]) {
    const value = (limits[name] = given[name] ?? limits[name]!);
    if (typeof value !== "number" || !(value > 0)) {
      throw refusal(name, "INVALID_ARGUMENT", `the limit must be a number above 0, not ${value}.`);
    }
  }
  return limits as FormatLimits & More;
}

export function checkSize(name: string, size: number, { maxResourceBytes }: FormatLimits): void {
  if (size <= maxResourceBytes) return;
  throw refusal(
    name,
    "RESOURCE_TOO_LARGE",
    `it takes ${size} bytes, and maxResourceBytes is ${maxResourceBytes}. ` +
      "Make it smaller, ignore it, or raise the limit.",
  );
}

export function plainContent(
  name: string,
  kind: PlainKind,
  data: Uint8Array,
  limits: FormatLimits,
): Content {
  return checking(name, () => {
    if (kind === "texture") return content(TYPES.texture, data, { ...readTexture(data, limits) });
    if (kind === "sound") return content(TYPES.sound, data, { ...readSound(data, limits) });
    if (kind === "file") return content(TYPES.file, data, {});
    if (kind === "json") return content(TYPES.file, data, { validJson: isJson(data, limits) });
    const { pages, regions } = readAtlas(data, limits);
    const facts = { pages: pages.map((page) => page.name), regions: regions.length };
    return content(TYPES.file, data, facts);
  });
}

export function characterContent(name: string, parts: Character, limits: FormatLimits): Content {
  return checking(name, () => {
    const { spineVersion, bones, slots, animations } = readSkeleton(parts.animation, limits);
    return content(TYPES.character, writeCharacter(parts, limits), {
      ...(spineVersion && { spineVersion }),
      bones: bones.length,
      slots: slots.length,
      animations: animations.map((clip) => clip.name),
      pages: readAtlas(parts.atlas, limits).pages.map((page) => page.name),
    });
  });
}

export function animationContent(
  name: string,
  json: Uint8Array,
  character: Resource,
  limits: FormatLimits,
): Content {
  return checking(name, () => {
    const skeleton = readSkeleton(readCharacter(character.data, limits).animation, limits);
    const data = writeAnimation({ characterId: character.id, json, skeleton }, limits);
    const animations = readAnimation(data, limits).animations.map((clip) => clip.name);
    return content(TYPES.animation, data, { character: character.name, animations });
  });
}

export function toResource(
  name: string,
  id: number,
  { type, data, hash }: Content,
  pages: Resource["pages"] = [],
): Resource {
  return Object.freeze({ id, type, name, data, hash, pages });
}

function isJson(data: Uint8Array, limits: FormatLimits): boolean {
  try {
    readJson(data, limits);
    return true;
  } catch {
    return false;
  }
}

function content(type: number, data: Uint8Array, facts: Facts): Content {
  return { type, data, facts, hash: sha256(data) };
}

export function sha256(data: Uint8Array): Uint8Array {
  return new Uint8Array(createHash("sha256").update(data).digest());
}
