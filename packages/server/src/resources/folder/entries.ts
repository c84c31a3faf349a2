import { setImmediate } from "node:timers/promises";
import { type Content, type Facts, toResource } from "../content.ts";
import { asRefusal, type ResourceError } from "../resource-error.ts";
import { checkName, idCollision } from "../resource-name.ts";
import { idsNeededBy, type Offer, type Resource } from "../resource.ts";

export interface FolderEntry extends Offer {
  readonly facts: Facts;
  /** The other files that went into it: a character's first page and atlas. */
  readonly parts: readonly string[];
}

/** A folder of unchanged files is gone through without any I/O, so ticks are let in this often. */
const PAUSE_EVERY_MS = 3;

/** What a reading has made of a folder so far. What it refuses keeps its last good version. */
export class FolderEntries {
  readonly byName = new Map<string, FolderEntry>();
  /** The names of the files that characters hold. */
  readonly parts = new Set<string>();
  /** Files of kinds that are not served. */
  readonly skipped: string[] = [];
  /** Files that are served unchecked, or that cannot be served and stop nothing. */
  readonly warnings: ResourceError[] = [];
  readonly earlier: ReadonlyMap<string, FolderEntry>;
  readonly #refusals = new Map<string, ResourceError>();
  #pausedAtMs = performance.now();

  constructor(earlier: ReadonlyMap<string, FolderEntry> = new Map()) {
    this.earlier = earlier;
  }

  get refusals(): ResourceError[] {
    return [...this.#refusals.values()].sort((a, b) => (a.message < b.message ? -1 : 1));
  }

  add(
    name: string,
    id: number,
    content: Content,
    more: Partial<Omit<FolderEntry, "resource"> & Pick<Resource, "pages">> = {},
  ): Resource {
    checkName(name);
    const { pages, ...rest } = more;
    const resource = toResource(name, id, content, pages);
    this.byName.set(name, { resource, facts: content.facts, parts: [], ...rest });
    return resource;
  }

  async attempt(name: string, work: () => Promise<unknown>): Promise<void> {
    await this.pause();
    try {
      await work();
    } catch (error) {
      this.refuse(asRefusal(error));
      this.keep(name);
    }
  }

  async pause(): Promise<void> {
    if (performance.now() - this.#pausedAtMs < PAUSE_EVERY_MS) return;
    await setImmediate();
    this.#pausedAtMs = performance.now();
  }

  refuse(error: ResourceError): void {
    this.#refusals.set(error.message, error);
  }

  /** Leaves the last good version in place, with what it needs. */
  keep(name: string): void {
    const entry = this.earlier.get(name);
    if (!entry || this.byName.has(name)) return;
    this.byName.set(name, entry);
    for (const part of entry.parts) this.parts.add(part);
    const needed = new Set(idsNeededBy(entry.resource));
    if (needed.size === 0) return;
    for (const { resource } of this.earlier.values()) {
      if (needed.has(resource.id)) this.keep(resource.name);
    }
  }

  /** Ids refer to each other, so after a collision none of the changes is safe to take. */
  refuseCollisions(): void {
    const holders = new Map<number, string>();
    for (const [name, { resource }] of this.byName) {
      const holder = holders.get(resource.id);
      if (holder === undefined) holders.set(resource.id, name);
      else this.refuse(idCollision(name, holder, resource.id));
    }
    if (holders.size === this.byName.size) return;
    const kept =
      this.earlier.size > 0
        ? [...this.earlier]
        : [...holders.values()].map((name) => [name, this.byName.get(name)!] as const);
    this.byName.clear();
    for (const [name, entry] of kept) this.byName.set(name, entry);
  }
}
