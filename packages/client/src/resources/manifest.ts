import type { CATALOG, MANIFEST, Payload } from "@rask/connection/internal-client";
import { ByName } from "./by-name.ts";
import { globOf } from "./glob.ts";
import type { ResourceInfo } from "./resource.ts";

type Catalog = Payload<typeof CATALOG>;
export type Split = Catalog["splits"][number];

export interface ManifestChange {
  readonly entries: readonly ResourceInfo[];
  readonly removed: readonly number[];
}

/** What the server offers. It changes only in whole steps, and outlives a connection. */
export class Manifest extends ByName<ResourceInfo> {
  /** How far the server's catalog has come, for a resume to go on from. */
  held: { edition: number; position: number } = { edition: 0, position: 0 };
  /** The server's folder has files of kinds that it does not serve. */
  skipsFiles: boolean = false;
  readonly mediaTypes: WeakMap<ResourceInfo, string> = new WeakMap();
  readonly splits: WeakMap<ResourceInfo, Split> = new WeakMap();
  /** The parts of the catalog that are not applied yet, by id. Undefined removes. */
  #pending: Map<number, ResourceInfo | undefined> = new Map();

  /** A resource's own name matches that resource alone, whatever it has in it. */
  matching(pattern: string): ResourceInfo[] {
    const named = this.named(pattern);
    const glob = named ? undefined : globOf(pattern);
    if (!glob) return named ? [named] : [];
    return [...this.byId.values()].filter(({ name }) => glob.test(name));
  }

  /** Returns the change once its last part has come. */
  takeCatalog(part: Catalog): ManifestChange | undefined {
    const { edition, position, isWhole, skipsFiles, mediaTypes, splits } = part;
    this.#gather(part, edition !== this.held.edition);
    for (const { id, mediaType } of mediaTypes) this.#note(this.mediaTypes, id, mediaType);
    for (const split of splits) this.#note(this.splits, split.id, split);
    this.held = { edition, position };
    this.skipsFiles = skipsFiles > 0;
    return isWhole ? this.#apply() : undefined;
  }

  /** From a server that has no catalog. The first of a connection lists everything. */
  takeManifest(message: Payload<typeof MANIFEST>, isFirst: boolean): ManifestChange {
    this.#gather(message, isFirst);
    this.held = { edition: 0, position: 0 };
    return this.#apply();
  }

  #gather({ entries, removed }: ManifestChange, startsAnew: boolean): void {
    if (startsAnew) this.#pending = new Map(Array.from(this.byId.keys(), (id) => [id, undefined]));
    for (const id of removed) this.#pending.set(id, undefined);
    for (const info of entries) this.#pending.set(info.id, info);
  }

  #note<Value>(notes: WeakMap<ResourceInfo, Value>, id: number, value: Value): void {
    const info = this.#pending.get(id);
    if (info) notes.set(info, value);
  }

  #apply(): ManifestChange {
    const entries: ResourceInfo[] = [];
    const removed: number[] = [];
    for (const [id, info] of this.#pending) {
      if (info) {
        this.set(info);
        entries.push(info);
      } else {
        this.delete(id);
        removed.push(id);
      }
    }
    this.#pending = new Map();
    return { entries, removed };
  }
}
