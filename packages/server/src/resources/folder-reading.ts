import { posix } from "node:path";
import { AtlasPairing } from "./atlas-pairing.ts";
import { type Content, type Facts, type PlainKind, toResource } from "./content.ts";
import { kindOf, stemOf } from "./file-kinds.ts";
import { FileMemo } from "./file-memo.ts";
import { FolderContents } from "./folder-contents.ts";
import { type FolderFile, FolderFiles } from "./folder-files.ts";
import {
  type FolderSettings,
  NO_SETTINGS,
  readSettings,
  SETTINGS_FILE,
} from "./folder-settings.ts";
import { asRefusal, refusal, ResourceError } from "./resource-error.ts";
import { checkName, idCollision, idFromName, leavesFolder, resolveName } from "./resource-name.ts";
import { idsNeededBy, type Resource, type ResourceLimits, TYPES } from "./resource.ts";

export interface FolderEntry {
  readonly resource: Resource;
  readonly facts: Facts;
  /** The other files that went into it: a character's atlas and first page. */
  readonly parts: readonly string[];
}

export interface ReadingOptions {
  /** An earlier reading of the folder. Its resources stand in for files that are now refused. */
  readonly earlier?: FolderReading;
  /** Just these files at the top of the folder, each of which must be a resource. */
  readonly only?: readonly string[];
  readonly onFolder?: (path: string) => void;
}

type Role = PlainKind | "character" | "animation" | "foreign";

/** One pass over a folder, which turns its files into resources and refusals. */
export class FolderReading {
  readonly entries = new Map<string, FolderEntry>();
  /** Files of other kinds. */
  readonly skipped: string[] = [];
  readonly #refusals = new Map<string, ResourceError>();
  /** Files that travel inside a character. */
  readonly #parts = new Set<string>();
  readonly #files: FolderFiles;
  readonly #memo: FileMemo;
  readonly #contents: FolderContents;
  #earlier: ReadonlyMap<string, FolderEntry>;
  #settings: FolderSettings;
  #pairing = new AtlasPairing([]);

  private constructor(files: FolderFiles, limits: ResourceLimits, earlier?: FolderReading) {
    this.#files = files;
    this.#memo = new FileMemo(earlier && earlier.#memo);
    this.#contents = new FolderContents(this.#memo, limits);
    this.#earlier = earlier?.entries ?? new Map();
    this.#settings = earlier ? earlier.#settings : NO_SETTINGS;
  }

  /** Throws only if the folder itself cannot be read. */
  static async of(
    folder: string,
    limits: ResourceLimits,
    { earlier, only, onFolder }: ReadingOptions = {},
  ): Promise<FolderReading> {
    const reading = new FolderReading(await FolderFiles.open(folder, onFolder), limits, earlier);
    await reading.#read(limits, only);
    return reading;
  }

  get refusals(): ResourceError[] {
    return [...this.#refusals.values()].sort((a, b) => (a.message < b.message ? -1 : 1));
  }

  async #read(limits: ResourceLimits, only: readonly string[] | undefined): Promise<void> {
    await this.#attempt(SETTINGS_FILE, async () => {
      const file = await this.#files.find(SETTINGS_FILE);
      this.#settings = file ? readSettings(await this.#contents.bytes(file), limits) : NO_SETTINGS;
    });
    await this.#files.list(only ? new Set() : this.#settings.ignore, !only);
    for (const [folder, error] of this.#files.closed) {
      this.#refuse(error);
      for (const name of this.#earlier.keys()) if (name.startsWith(`${folder}/`)) this.#keep(name);
    }
    this.#pairing = new AtlasPairing(this.#files.listed.keys());

    const roles = new Map<string, Role>();
    const names = only ?? [...this.#files.listed.keys(), ...this.#settings.files.keys()];
    for (const name of new Set(names)) {
      if (name === SETTINGS_FILE) continue;
      await this.#attempt(name, async () => {
        const role = await this.#roleOf(name, Boolean(only));
        if (role) roles.set(name, role);
        else this.skipped.push(name);
      });
    }
    await this.#readAll(roles, Boolean(only));
    this.#refuseCollisions();
    this.#earlier = new Map();
    this.#memo.finish();
  }

  async #roleOf(name: string, asked: boolean): Promise<Role | undefined> {
    const settings = this.#settings.files.get(name);
    const kind = kindOf(name);
    if (settings?.type) return settings.type;
    if (!kind && !settings && !asked) return undefined;
    const file = await this.#listedFile(name);
    if (kind === "json") {
      const json = await this.#contents.kindOfJson(file);
      // What is left of a half-written skeleton may show nothing of what it is.
      const wasSkeleton = this.#earlier.get(name)?.resource.type === TYPES.character;
      const emptySkeleton = file.stats.size === 0 && this.#pairing.namesake(name);
      if (json === "spine" || wasSkeleton || emptySkeleton) return "character";
      return settings ? "file" : json === "foreign" || asked ? "foreign" : undefined;
    }
    if (kind && kind !== "foreign") return kind;
    if (kind || settings) return settings ? "file" : kind;
    const cause = "this is not a .png, .mp3, .atlas or Spine .json file";
    throw refusal(
      name,
      "WRONG_FORMAT",
      `${cause}. To serve it as it is, name it in resources.json.`,
    );
  }

  /** Characters go first, since they decide which atlases and pages travel by themselves. */
  async #readAll(roles: ReadonlyMap<string, Role>, asked: boolean): Promise<void> {
    const having = (wanted: Role): string[] =>
      [...roles.keys()].filter((name) => roles.get(name) === wanted);
    for (const name of having("character")) await this.#attempt(name, () => this.#character(name));

    for (const kind of ["texture", "sound", "atlas", "file"] as const) {
      for (const name of having(kind)) {
        if (this.#parts.has(name) && !asked && !this.#settings.files.has(name)) continue;
        await this.#attempt(name, async () => this.#plain(await this.#listedFile(name), kind));
      }
    }
    for (const name of having("animation")) await this.#attempt(name, () => this.#animation(name));

    const exported = new Set(having("character").map(stemOf));
    for (const name of having("foreign")) {
      // Beside an export that we can serve, one that we cannot does no harm.
      if (!asked && exported.has(stemOf(name).replace(/_ske$/, ""))) this.skipped.push(name);
      else await this.#attempt(name, () => this.#character(name));
    }
  }

  async #plain(file: FolderFile, kind: PlainKind): Promise<Resource> {
    const isJson = kind === "file" && kindOf(file.name) === "json";
    const content = await this.#contents.plain(file, isJson ? "json" : kind);
    // These can be served, but in place of a whole file they are most likely half-written.
    const before = this.#earlier.get(file.name)?.facts;
    if (content.facts.truncated && before?.truncated === false) {
      throw refusal(file.name, "TRUNCATED", "the MP3 ends too early. Export it again.");
    }
    if (content.facts.validJson === false && before?.validJson) {
      throw refusal(file.name, "INVALID_JSON", "it is no longer valid JSON. Correct it.");
    }
    return this.#add(file.name, content);
  }

  async #character(name: string): Promise<void> {
    const skeleton = await this.#listedFile(name);
    await this.#contents.checkSkeleton(skeleton);
    const atlas = await this.#listedFile(
      this.#settings.files.get(name)?.atlas ?? this.#pairing.atlasOf(name),
    );
    const parts = [atlas.name];
    this.#parts.add(atlas.name);
    const pageNames = await this.#contents.pageNames(atlas);
    const first = await this.#page(atlas.name, pageNames[0]!);
    parts.push(first.name);
    this.#parts.add(first.name);
    const content = await this.#contents.character(skeleton, atlas, first);

    const pages = [{ name: pageNames[0]!, id: this.#idOf(name) }];
    for (const pageName of pageNames.slice(1)) {
      const { id } = await this.#plain(await this.#page(atlas.name, pageName), "texture");
      pages.push({ name: pageName, id });
    }
    this.#add(name, content, parts, pages);
  }

  async #page(atlas: string, pageName: string): Promise<FolderFile> {
    const name = resolveName(posix.dirname(atlas), pageName);
    const file = await this.#files.find(name);
    if (file) return file;
    const [code, where] = leavesFolder(name)
      ? (["OUTSIDE_FOLDER", "lies outside the resource folder"] as const)
      : (["MISSING_PAGE", "is missing"] as const);
    throw refusal(atlas, code, `its page "${pageName}" ${where}. Export it beside the atlas.`);
  }

  async #animation(name: string): Promise<void> {
    const characterName = this.#settings.files.get(name)!.character!;
    if (!this.entries.has(characterName) && (await this.#files.find(characterName))) {
      await this.#character(characterName);
    }
    const character = this.entries.get(characterName)?.resource;
    if (character?.type !== TYPES.character) {
      const cause = `its character ${characterName} is not in the folder`;
      throw refusal(name, "MISSING_CHARACTER", `${cause}. Correct resources.json.`);
    }
    this.#add(name, await this.#contents.animation(await this.#listedFile(name), character));
  }

  /** A file that the listing or resources.json names. */
  async #listedFile(name: string): Promise<FolderFile> {
    checkName(name);
    const listed = this.#files.listed.get(name);
    if (listed instanceof ResourceError) throw listed;
    const file = await this.#files.find(name);
    if (file?.name === name) return file;
    const wayOut = file ? `Write it as ${file.name}` : "Add the file, or take its name out";
    throw refusal(name, "FILE_NOT_FOUND", `resources.json names it, but it is missing. ${wayOut}.`);
  }

  #idOf(name: string): number {
    return this.#settings.files.get(name)?.id ?? idFromName(name);
  }

  #add(name: string, content: Content, parts: string[] = [], pages?: Resource["pages"]): Resource {
    checkName(name);
    const resource = toResource(name, this.#idOf(name), content, pages);
    this.entries.set(name, { resource, facts: content.facts, parts });
    return resource;
  }

  async #attempt(name: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#refuse(asRefusal(error));
      this.#keep(name);
    }
  }

  #refuse(error: ResourceError): void {
    this.#refusals.set(error.message, error);
  }

  /** Leaves the last good version in place, with what it needs. */
  #keep(name: string): void {
    const entry = this.#earlier.get(name);
    if (!entry || this.entries.has(name)) return;
    this.entries.set(name, entry);
    for (const part of entry.parts) this.#parts.add(part);
    const needed = new Set(idsNeededBy(entry.resource));
    if (needed.size === 0) return;
    for (const { resource } of this.#earlier.values()) {
      if (needed.has(resource.id)) this.#keep(resource.name);
    }
  }

  /** Ids refer to each other, so after a collision none of the changes is safe to take. */
  #refuseCollisions(): void {
    const holders = new Map<number, string>();
    for (const [name, { resource }] of this.entries) {
      const holder = holders.get(resource.id);
      if (holder === undefined) holders.set(resource.id, name);
      else this.#refuse(idCollision(name, holder, resource.id));
    }
    if (holders.size === this.entries.size) return;
    const kept =
      this.#earlier.size > 0
        ? [...this.#earlier]
        : [...holders.values()].map((name) => [name, this.entries.get(name)!] as const);
    this.entries.clear();
    for (const [name, entry] of kept) this.entries.set(name, entry);
  }
}
