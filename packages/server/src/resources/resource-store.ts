import { resolve } from "node:path";
import { withDefaults } from "./content.ts";
import { FolderReading } from "./folder-reading.ts";
import { FolderWatch } from "./folder-watch.ts";
import { badResources, refusal, type ResourceError } from "./resource-error.ts";
import { idCollision, normalName } from "./resource-name.ts";
import {
  byDependency,
  idsNeededBy,
  type Resource,
  type ResourceLimits,
  sameResource,
} from "./resource.ts";
import { runTimeResource, type SetResourceOptions } from "./run-time-resource.ts";

/** The resources that a server offers. Connected players are told of every change. */
export interface ResourceStore extends Iterable<Resource> {
  readonly size: number;
  get(name: string): Resource | undefined;
  /** Checks and copies the bytes, then adds or replaces the resource. Throws `ResourceError`. */
  set(name: string, bytes: Uint8Array, options?: SetResourceOptions): Resource;
  /** Returns whether there was one. Throws `ResourceError` if another resource needs it. */
  delete(name: string): boolean;
}

type ChangeListener = (resource: Resource, removed: boolean) => void;

interface Changes {
  readonly removed: Resource[];
  readonly added: Resource[];
}

export class ResourceShelf implements ResourceStore {
  readonly #limits: ResourceLimits;
  readonly #byName = new Map<string, Resource>();
  readonly #byId = new Map<number, Resource>();
  readonly #listeners: ChangeListener[] = [];
  /** The last reading of each folder. Only what differs from it overrides game code's changes. */
  readonly #readings = new Map<string, FolderReading>();

  constructor(limits: Partial<ResourceLimits> = {}) {
    this.#limits = withDefaults(limits);
  }

  get size(): number {
    return this.#byName.size;
  }

  [Symbol.iterator](): Iterator<Resource> {
    return this.#byName.values();
  }

  get(name: string): Resource | undefined {
    return this.#byName.get(normalName(String(name)));
  }

  byId(id: number): Resource | undefined {
    return this.#byId.get(id);
  }

  /** A replacement is one call, unless the id changed: then the old resource is removed first. */
  onChange(listener: ChangeListener): void {
    this.#listeners.push(listener);
  }

  set(name: string, bytes: Uint8Array, options: SetResourceOptions = {}): Resource {
    const resource = runTimeResource(name, bytes, options, this, this.#limits);
    const old = this.#byName.get(resource.name);
    if (sameResource(resource, old)) return old!;
    const holder = this.#byId.get(resource.id);
    if (holder && holder !== old) throw idCollision(resource.name, holder.name, resource.id);
    if (old && (old.id !== resource.id || old.type !== resource.type)) this.#checkUnused(old);
    this.#commit({ removed: old && old.id !== resource.id ? [old] : [], added: [resource] });
    return resource;
  }

  delete(name: string): boolean {
    const resource = this.get(name);
    if (!resource) return false;
    this.#checkUnused(resource);
    this.#commit({ removed: [resource], added: [] });
    return true;
  }

  /** Takes the whole folder or, if any file is refused, nothing. */
  async loadFolder(folder: string): Promise<void> {
    const reading = await FolderReading.of(folder, this.#limits);
    const changes = this.#changesFor(folder, reading);
    const refusals = [...reading.refusals, ...this.#conflictsIn(changes)];
    if (refusals.length > 0) throw badResources(folder, refusals);
    this.#readings.set(resolve(folder), reading);
    this.#commit(changes);
  }

  /** Follows the folder until the returned function is called. */
  watchFolder(folder: string, report: (error: Error) => void): () => void {
    const path = resolve(folder);
    const watch = new FolderWatch(path, this.#limits, {
      current: () => this.#readings.get(path),
      apply: (reading) => {
        const changes = this.#changesFor(path, reading);
        const conflicts = this.#conflictsIn(changes);
        if (conflicts.length > 0) return conflicts;
        this.#readings.set(path, reading);
        this.#commit(changes);
        return [];
      },
      report,
    });
    return () => watch.stop();
  }

  #changesFor(folder: string, { entries }: FolderReading): Changes {
    const earlier = this.#readings.get(resolve(folder))?.entries;
    const changes: Changes = { removed: [], added: [] };
    for (const [name, { resource }] of earlier ?? []) {
      const current = this.#byName.get(name);
      if (!entries.has(name) && sameResource(resource, current)) changes.removed.push(current!);
    }
    for (const [name, { resource }] of entries) {
      const current = this.#byName.get(name);
      if (sameResource(resource, current)) continue;
      if (earlier ? !sameResource(resource, earlier.get(name)?.resource) : !current) {
        if (current && current.id !== resource.id) changes.removed.push(current);
        changes.added.push(resource);
      }
    }
    return changes;
  }

  /** A folder agrees with itself, but it may not with what game code has set. */
  #conflictsIn({ removed, added }: Changes): ResourceError[] {
    const after = new Map(this.#byId);
    const conflicts: ResourceError[] = [];
    for (const { id } of removed) after.delete(id);
    for (const resource of added) {
      const holder = after.get(resource.id)?.name ?? resource.name;
      if (holder !== resource.name) conflicts.push(idCollision(resource.name, holder, resource.id));
      after.set(resource.id, resource);
    }
    for (const resource of removed) {
      const user = after.has(resource.id) ? undefined : userOf(resource, after.values());
      if (user) conflicts.push(inUse(resource, user));
    }
    return conflicts;
  }

  #checkUnused(resource: Resource): void {
    const user = userOf(resource, this);
    if (user) throw inUse(resource, user);
  }

  /** Listeners run once every change is in, so that they never see half of an export. */
  #commit({ removed, added }: Changes): void {
    for (const { name, id } of removed) {
      this.#byName.delete(name);
      this.#byId.delete(id);
    }
    for (const resource of added.sort(byDependency)) {
      this.#byName.set(resource.name, resource);
      this.#byId.set(resource.id, resource);
    }
    for (const listener of this.#listeners) {
      for (const resource of removed) listener(resource, true);
      for (const resource of added) listener(resource, false);
    }
  }
}

function userOf({ id }: Resource, resources: Iterable<Resource>): Resource | undefined {
  for (const other of resources) if (idsNeededBy(other).includes(id)) return other;
  return undefined;
}

function inUse(resource: Resource, user: Resource): ResourceError {
  return refusal(resource.name, "RESOURCE_IN_USE", `${user.name} needs it. Delete that first.`);
}
