import { posix } from "node:path";
import { readSkeleton } from "@rask/resource-formats";
import {
  animationContent,
  characterContent,
  checkSize,
  type Content,
  plainContent,
  type PlainKind,
} from "./content.ts";
import { JSON_HEAD_BYTES, type JsonKind, kindOfJson } from "./file-kinds.ts";
import type { FileMemo } from "./file-memo.ts";
import { type FolderFile, readBytes } from "./folder-files.ts";
import { asRefusal, checking, refusal } from "./resource-error.ts";
import type { Resource, ResourceLimits } from "./resource.ts";

/** Reads and checks a folder's files: sizes first, and none again that has not changed. */
export class FolderContents {
  readonly #memo: FileMemo;
  readonly #limits: ResourceLimits;

  constructor(memo: FileMemo, limits: ResourceLimits) {
    this.#memo = memo;
    this.#limits = limits;
  }

  async bytes(file: FolderFile): Promise<Uint8Array> {
    checkSize(file.name, file.stats.size, this.#limits);
    return readBytes(file);
  }

  kindOfJson(file: FolderFile): Promise<JsonKind> {
    return this.#memo.get("kind", [file], async () => {
      const fits = file.stats.size <= this.#limits.maxResourceBytes;
      return kindOfJson(await readBytes(file, fits ? Infinity : JSON_HEAD_BYTES), this.#limits);
    });
  }

  plain(file: FolderFile, kind: PlainKind): Promise<Content> {
    return this.#memo.get(kind, [file], async () =>
      plainContent(file.name, kind, await this.bytes(file), this.#limits),
    );
  }

  pageNames(atlas: FolderFile): Promise<readonly string[]> {
    return this.#memo.get("pages", [atlas], async () => {
      const { facts } = plainContent(atlas.name, "atlas", await this.bytes(atlas), this.#limits);
      return facts.pages as readonly string[];
    });
  }

  async checkSkeleton(file: FolderFile): Promise<void> {
    await this.#memo.get("skeleton", [file], async () => {
      const bytes = await this.bytes(file);
      return Boolean(checking(file.name, () => readSkeleton(bytes, this.#limits)));
    });
  }

  character(skeleton: FolderFile, atlas: FolderFile, page: FolderFile): Promise<Content> {
    const files = [skeleton, atlas, page];
    return this.#memo.get("character", files, async () => {
      const size = files.reduce((sum, file) => sum + file.stats.size, 0);
      checkSize(page.name, page.stats.size, this.#limits);
      checkSize(skeleton.name, size, this.#limits);
      const parts = {
        texture: plainContent(page.name, "texture", await readBytes(page), this.#limits).data,
        atlas: await readBytes(atlas),
        animation: await readBytes(skeleton),
      };
      try {
        return characterContent(skeleton.name, parts, this.#limits);
      } catch (error) {
        const { code, problems } = asRefusal(error);
        const message = problems[0]!.message.replace("the atlas", () => posix.basename(atlas.name));
        throw code === "MISSING_REGION" ? refusal(skeleton.name, code, message) : error;
      }
    });
  }

  animation(file: FolderFile, character: Resource): Promise<Content> {
    return this.#memo.get(`${character.id} ${character.hash.join()}`, [file], async () =>
      animationContent(file.name, await this.bytes(file), character, this.#limits),
    );
  }
}
