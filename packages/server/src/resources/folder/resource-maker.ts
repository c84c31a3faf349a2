import { posix } from "node:path";
import type { PlainKind } from "../content.ts";
import { kindOf } from "../file-kinds.ts";
import { refusal, ResourceError } from "../resource-error.ts";
import { checkName, idFromName, leavesFolder, resolveName } from "../resource-name.ts";
import { type Resource, TYPES } from "../resource.ts";
import { AtlasPairing } from "./atlas-pairing.ts";
import type { CharacterContent } from "./checks.ts";
import type { FolderContents } from "./contents.ts";
import type { FolderEntries } from "./entries.ts";
import type { FolderFile } from "./file-bytes.ts";
import type { FolderFiles } from "./files.ts";
import type { FolderSettings } from "./settings.ts";

export type Role = PlainKind | "character" | "animation";

interface Pairing {
  readonly atlas: FolderFile;
  readonly firstPage: FolderFile;
  readonly content: CharacterContent;
}

/** Makes a resource of a listed file, or throws why not. A `FolderRule` says which files, and as what. */
export class ResourceMaker {
  readonly files: FolderFiles;
  readonly settings: FolderSettings;
  readonly entries: FolderEntries;
  /** The ids that are given, in place of those that follow from the names. */
  readonly ids = new Map<string, number>();
  readonly #contents: FolderContents;
  readonly #pairing: AtlasPairing;

  constructor(
    files: FolderFiles,
    settings: FolderSettings,
    contents: FolderContents,
    entries: FolderEntries,
  ) {
    this.files = files;
    this.settings = settings;
    this.entries = entries;
    this.#contents = contents;
    this.#pairing = new AtlasPairing(files.listed.keys());
    for (const [name, { id }] of settings.files) if (id !== undefined) this.ids.set(name, id);
  }

  /** What a file is by its ending and content. "foreign" is a skeleton that Rask cannot read. */
  async recognise(name: string): Promise<Role | "foreign" | undefined> {
    const file = await this.#listedFile(name);
    const kind = kindOf(name);
    if (kind !== "json") return kind;
    const json = await this.#contents.kindOfJson(file);
    // What is left of a half-written skeleton may show nothing of what it is.
    const wasSkeleton = this.entries.earlier.get(name)?.resource.type === TYPES.character;
    const isEmptySkeleton = file.size === 0 && this.#pairing.hasNamesake(name);
    if (json === "spine" || wasSkeleton || isEmptySkeleton) return "character";
    return json === "foreign" ? json : undefined;
  }

  async make(name: string, role: Role, mediaType?: string): Promise<void> {
    const file = await this.#listedFile(name);
    if (role === "character") await this.#character(file);
    else if (role === "animation") await this.#animation(file);
    else await this.#plain(file, role, mediaType);
  }

  idOf(name: string): number {
    return this.ids.get(name) ?? idFromName(name);
  }

  async #plain(file: FolderFile, kind: PlainKind, mediaType?: string): Promise<Resource> {
    const isJson = kind === "file" && kindOf(file.name) === "json";
    const content = await this.#contents.plain(file, isJson ? "json" : kind);
    // These can be served, but in place of a whole file they are most likely half-written.
    const before = this.entries.earlier.get(file.name)?.facts;
    if (content.facts.truncated && before?.truncated === false) {
      throw refusal(file.name, "TRUNCATED", "the MP3 ends too early. Export it again.");
    }
    if (content.facts.validJson === false && before?.validJson) {
      throw refusal(file.name, "INVALID_JSON", "it is no longer valid JSON. Correct it.");
    }
    return this.entries.add(file.name, this.idOf(file.name), content, { mediaType });
  }

  async #character(skeleton: FolderFile): Promise<void> {
    const { name } = skeleton;
    await this.#contents.checkSkeleton(skeleton);
    const pair = (atlas: string): Promise<Pairing> => this.#pair(skeleton, atlas);
    const mayFit = async (atlas: string): Promise<boolean> => {
      await this.entries.pause();
      return this.#contents.mayFit(skeleton, await this.#listedFile(atlas));
    };
    const given = this.settings.files.get(name)?.atlas;
    const { atlas, firstPage, content } = await (given
      ? pair(given)
      : this.#pairing.find(name, pair, mayFit));
    const parts = [firstPage.name, atlas.name];
    for (const part of parts) this.entries.parts.add(part);

    const [firstName, ...furtherNames] = content.facts.pages as readonly string[];
    const pages = [{ name: firstName!, id: this.idOf(name) }];
    for (const pageName of furtherNames) {
      const { id } = await this.#plain(await this.#page(atlas.name, pageName), "texture");
      pages.push({ name: pageName, id });
    }
    const split = {
      partIds: parts.map((part) => this.idOf(part)),
      rest: { data: content.data.subarray(-skeleton.size), hash: content.skeletonHash },
    };
    this.entries.add(name, this.idOf(name), content, { parts, pages, split });
  }

  async #pair(skeleton: FolderFile, atlasName: string): Promise<Pairing> {
    const atlas = await this.#listedFile(atlasName);
    const firstPage = await this.#page(atlasName, (await this.#contents.pageNames(atlas))[0]!);
    const content = await this.#contents.character(skeleton, atlas, firstPage);
    return { atlas, firstPage, content };
  }

  async #page(atlas: string, pageName: string): Promise<FolderFile> {
    const name = resolveName(posix.dirname(atlas), pageName);
    const file = await this.files.find(name);
    if (file) return file;
    const [code, where] = leavesFolder(name)
      ? (["OUTSIDE_FOLDER", "lies outside the resource folder"] as const)
      : (["MISSING_PAGE", "is missing"] as const);
    throw refusal(atlas, code, `its page "${pageName}" ${where}. Export it beside the atlas.`);
  }

  async #animation(file: FolderFile): Promise<void> {
    const { name } = file;
    const { byName } = this.entries;
    const characterName = this.settings.files.get(name)!.character!;
    if (!byName.has(characterName) && (await this.files.find(characterName))) {
      await this.make(characterName, "character");
    }
    const character = byName.get(characterName)?.resource;
    if (character?.type !== TYPES.character) {
      const cause = `its character ${characterName} is not in the folder`;
      throw refusal(name, "MISSING_CHARACTER", `${cause}. Correct resources.json.`);
    }
    this.entries.add(name, this.idOf(name), await this.#contents.animation(file, character));
  }

  /** A file that the listing or resources.json names. */
  async #listedFile(name: string): Promise<FolderFile> {
    checkName(name);
    const listed = this.files.listed.get(name);
    if (listed instanceof ResourceError) throw listed;
    const file = await this.files.find(name);
    if (file?.name === name) return file;
    const wayOut = file ? `Write it as ${file.name}` : "Add the file, or take its name out";
    throw refusal(name, "FILE_NOT_FOUND", `resources.json names it, but it is missing. ${wayOut}.`);
  }
}
