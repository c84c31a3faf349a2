// The work on a folder's files that takes time. Each takes and gives plain data, on any thread.
import { posix } from "node:path";
import { type FormatLimits, readAtlas, readSkeleton } from "@rask/resource-formats";
import {
  animationContent,
  characterContent,
  checkSize,
  type Content,
  plainContent,
  type PlainKind,
  sha256,
} from "../content.ts";
import { JSON_HEAD_BYTES, type JsonKind, kindOfJson } from "../file-kinds.ts";
import { asRefusal, checking, refusal } from "../resource-error.ts";
import type { Resource } from "../resource.ts";
import { type FolderFile, readBytes } from "./file-bytes.ts";

/** Checks the size before it reads. */
export async function readWhole(file: FolderFile, limits: FormatLimits): Promise<Uint8Array> {
  checkSize(file.name, file.size, limits);
  return readBytes(file);
}

async function readAs<Result>(
  read: (bytes: Uint8Array, limits: FormatLimits) => Result,
  file: FolderFile,
  limits: FormatLimits,
): Promise<Result> {
  const bytes = await readWhole(file, limits);
  return checking(file.name, () => read(bytes, limits));
}

export interface CharacterContent extends Content {
  /** Of the Spine JSON alone. */
  readonly skeletonHash: Uint8Array;
}

export const CHECKS = {
  async kindOfJson(limits: FormatLimits, file: FolderFile): Promise<JsonKind> {
    const fits = file.size <= limits.maxResourceBytes;
    return kindOfJson(await readBytes(file, fits ? Infinity : JSON_HEAD_BYTES), limits);
  },

  async plain(limits: FormatLimits, file: FolderFile, kind: PlainKind): Promise<Content> {
    return plainContent(file.name, kind, await readWhole(file, limits), limits);
  },

  async pageNames(limits: FormatLimits, atlas: FolderFile): Promise<readonly string[]> {
    return (await CHECKS.plain(limits, atlas, "atlas")).facts.pages as readonly string[];
  },

  async skeleton(limits: FormatLimits, file: FolderFile): Promise<void> {
    await readAs(readSkeleton, file, limits);
  },

  /** Those that it shows for certain. The frames of a sequence are left to the full check. */
  async regionsNeeded(limits: FormatLimits, file: FolderFile): Promise<string[]> {
    const { skins } = await readAs(readSkeleton, file, limits);
    return skins
      .flatMap(({ attachments }) => attachments)
      .flatMap(({ region, json }) => (region === undefined || json.sequence ? [] : region.trim()));
  },

  async regionsHeld(limits: FormatLimits, file: FolderFile): Promise<Set<string>> {
    const { regions } = await readAs(readAtlas, file, limits);
    return new Set(regions.map(({ name }) => name.trim()));
  },

  async character(
    limits: FormatLimits,
    skeleton: FolderFile,
    atlas: FolderFile,
    page: FolderFile,
  ): Promise<CharacterContent> {
    checkSize(page.name, page.size, limits);
    checkSize(skeleton.name, skeleton.size + atlas.size + page.size, limits);
    const parts = {
      texture: (await CHECKS.plain(limits, page, "texture")).data,
      atlas: await readBytes(atlas),
      animation: await readBytes(skeleton),
    };
    try {
      const content = characterContent(skeleton.name, parts, limits);
      return { ...content, skeletonHash: sha256(parts.animation) };
    } catch (error) {
      const { code, problems } = asRefusal(error);
      const message = problems[0]!.message.replace("the atlas", () => posix.basename(atlas.name));
      throw code === "MISSING_REGION" ? refusal(skeleton.name, code, message) : error;
    }
  },

  async animation(limits: FormatLimits, file: FolderFile, character: Resource): Promise<Content> {
    return animationContent(file.name, await readWhole(file, limits), character, limits);
  },
};

export type CheckName = keyof typeof CHECKS;

export interface CheckCall {
  readonly name: CheckName;
  readonly args: readonly unknown[];
}

export function runCheck({ name, args }: CheckCall): Promise<unknown> {
  return (CHECKS[name] as (...args: readonly unknown[]) => Promise<unknown>)(...args);
}
