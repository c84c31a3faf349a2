import type { FormatLimits } from "@rask/resource-formats";
import type { ResourceLimits } from "../limits.ts";
import { ChangeLog } from "./change-log.ts";
import { Compressor } from "./compression.ts";
import { withDefaults } from "./content.ts";
import { refusal, type ResourceError } from "./resource-error.ts";
import { idCollision, normalName } from "./resource-name.ts";
import { byDependency, idsNeededBy, type Offer, type Resource, sameResource } from "./resource.ts";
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

export interface Changes {
  readonly removed: Resource[];
  readonly added: Offer[];
}

/** The store, with what a folder needs to fill it and a session to deliver from it. */
export class ResourceShelf implements ResourceStore {
  readonly log = new ChangeLog();
  readonly compressor = new Compressor();
  /** The folder has files of kinds that are not served, which may be why a client misses one. */
  skipsFiles = false;
  /** Of all resources together. */
  bytes = 0;
  readonly #limits: FormatLimits;
  readonly #byName = new Map<string, Resource>();
  readonly #byId = new Map<number, Offer>();
  readonly #listeners: Set<ChangeListener> = new Set();

  constructor(limits: Partial<ResourceLimits> = {}) {
    this.#limits = withDefaults(limits, {});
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
    return this.#byId.get(id)?.resource;
  }

  offerOf(id: number): Offer | undefined {
    return this.#byId.get(id);
  }

  /** A replacement is one call, unless the id changed: then the old resource is removed first. */
  onChange(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  set(name: string, bytes: Uint8Array, options: SetResourceOptions = {}): Resource {
    const resource = runTimeResource(name, bytes, options, this, this.#limits);
    const old = this.#byName.get(resource.name);
    if (sameResource(resource, old)) return old!;
    const holder = this.byId(resource.id);
    if (holder && holder !== old) throw idCollision(resource.name, holder.name, resource.id);
    if (old && (old.id !== resource.id || old.type !== resource.type)) this.#checkUnused(old);
    this.commit({ removed: old && old.id !== resource.id ? [old] : [], added: [{ resource }] });
    return resource;
  }

  delete(name: string): boolean {
    const resource = this.get(name);
    if (!resource) return false;
    this.#checkUnused(resource);
    this.commit({ removed: [resource], added: [] });
    return true;
  }

  /** A folder agrees with itself, but it may not with what game code has set. */
  conflictsIn({ removed, added }: Changes): ResourceError[] {
    const after = new Map(Array.from(this, (resource) => [resource.id, resource]));
    const conflicts: ResourceError[] = [];
    for (const { id } of removed) after.delete(id);
    for (const { resource } of added) {
      const holder = after.get(resource.id)?.name ?? resource.name;
      if (holder !== resource.name) conflicts.push(idCollision(resource.name, holder, resource.id));
      after.set(resource.id, resource);
    }
    const users = [...after.values()].filter((resource) => idsNeededBy(resource).length > 0);
    for (const resource of removed) {
      const user = after.has(resource.id) ? undefined : userOf(resource, users);
      if (user) conflicts.push(inUse(resource, user));
    }
    return conflicts;
  }

  #checkUnused(resource: Resource): void {
    const user = userOf(resource, this);
    if (user) throw inUse(resource, user);
  }

  /** Listeners run once every change is in, so that they never see half of an export. */
  commit({ removed, added }: Changes): void {
    for (const { name, id } of removed) {
      this.bytes -= this.byId(id)?.data.length ?? 0;
      this.#byName.delete(name);
      this.#byId.delete(id);
      this.log.add(id);
    }
    for (const offer of added.sort(byDependency)) {
      const { name, id, data } = offer.resource;
      this.bytes += data.length - (this.byId(id)?.data.length ?? 0);
      this.#byName.set(name, offer.resource);
      this.#byId.set(id, offer);
      this.log.add(id);
    }
    this.log.compact(this.#byId);
    for (const listener of this.#listeners) {
      for (const resource of removed) listener(resource, true);
      for (const { resource } of added) listener(resource, false);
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
