import {
  type Emitter,
  type MANIFEST,
  type Payload,
  RaskError,
  type REQUEST,
} from "@rask/connection/internal";
import type { ClientNotices } from "../client.ts";
import type { Settings } from "../settings.ts";
import { indexedDbCache } from "./indexed-db-cache.ts";
import type { Resource, ResourceCache, ResourceInfo } from "./resource.ts";
import { sha256, toHex } from "./sha256.ts";

export interface DownloadsHost {
  readonly notices: Emitter<ClientNotices>;
  readonly errors: Emitter<ClientNotices>;
  requestsWait(): void;
}

/** The getting of one version of a resource. It stays after it is done, to say which that was. */
interface Job {
  readonly info: ResourceInfo;
  readonly hash: string;
  offset: number;
  /** Set while pieces are expected. */
  downloading?: boolean;
  data?: Uint8Array<ArrayBuffer>;
  retried?: boolean;
  error?: RaskError;
}

/** A cache that takes longer is treated as empty. */
const CACHE_MS = 3000;

/** Gets the resources that are wanted, from the cache or the server. It outlives a connection. */
export class Downloads {
  readonly manifest: Map<number, ResourceInfo> = new Map();
  readonly resources: Map<number, Resource> = new Map();
  readonly #settings: Settings;
  readonly #host: DownloadsHost;
  readonly #cache: ResourceCache | false;
  /** Undefined means all. */
  readonly #wanted: Set<string> | undefined;
  readonly #jobs: Map<number, Job> = new Map();
  readonly #running: Set<Job> = new Set();
  readonly #unasked: Set<Job> = new Set();
  /** Each returns true when it is done with waiting. */
  #waiters: (() => boolean)[] = [];
  #listed: boolean = false;
  #ended: RaskError | undefined;
  #loadedBytes: number = 0;
  #totalBytes: number = 0;

  constructor(settings: Settings, host: DownloadsHost) {
    const { cache, load } = settings.options;
    this.#settings = settings;
    this.#host = host;
    this.#cache = cache ?? ("indexedDB" in globalThis && indexedDbCache());
    this.#wanted = load && new Set(load.map((name) => name.normalize()));
  }

  get hasRequests(): boolean {
    return this.#unasked.size > 0;
  }

  named<Item extends { name: string }>(name: string, items: Map<number, Item>): Item | undefined {
    const normal = `${name}`.normalize();
    for (const item of items.values()) if (item.name === normal) return item;
  }

  async loaded(): Promise<void> {
    await this.#until(() => this.#running.size === 0);
    for (const name of this.#wanted ?? []) await this.load(name);
    for (const { error } of this.#jobs.values()) if (error) throw error;
  }

  async load(name: string): Promise<Resource> {
    this.#wanted?.add(`${name}`.normalize());
    const info = (): ResourceInfo | undefined => this.named(name, this.manifest);
    const jobs = (): (Job | undefined)[] => idsOf(info()).map((id) => this.#jobs.get(id));
    this.#start(info());
    await this.#until(() => !jobs().some((job) => this.#running.has(job!)));
    for (const job of jobs()) if (job?.error) throw job.error;
    const resource = this.named(name, this.resources);
    if (resource) return resource;
    this.#wanted?.delete(`${name}`.normalize());
    throw new RaskError("UNKNOWN_RESOURCE", `The server has no resource "${name}".`);
  }

  /** The first manifest of a connection is `whole`. What was asked on an earlier one is asked again. */
  updateManifest({ entries, removed }: Payload<typeof MANIFEST>, whole: boolean): void {
    const gone = new Set(whole ? this.manifest.keys() : removed);
    for (const info of entries) {
      const job = this.#jobs.get(info.id);
      const same = job?.hash === toHex(info.hash) && job.info.name === info.name;
      if (!same) this.#cancel(info.id);
      else if (whole && job.downloading) this.#ask(job);
      this.manifest.set(info.id, info);
      gone.delete(info.id);
    }
    for (const id of gone) {
      this.#cancel(id);
      this.manifest.delete(id);
      this.resources.delete(id);
    }
    for (const info of this.manifest.values()) {
      if (this.#wanted?.has(info.name) ?? true) this.#start(info);
    }
    this.allPushed();
  }

  takeRequests(most: number): Payload<typeof REQUEST> {
    return [...this.#unasked].slice(0, Math.max(1, most)).map((job) => {
      this.#unasked.delete(job);
      return { ...job.info, offset: job.offset };
    });
  }

  addPiece(id: number, offset: number, bytes: Uint8Array): void {
    const job = this.#jobs.get(id);
    // A resource that is replaced and put back can leave a stray piece on its way.
    if (!job?.downloading || offset !== job.offset) return;
    if (offset + bytes.length > job.info.size) {
      throw new RaskError("BAD_MESSAGE", "A piece goes past the end of its resource.");
    }
    const data = (job.data ??= new Uint8Array(job.info.size));
    data.set(bytes, offset);
    this.#advance(job, offset + bytes.length);
    if (job.offset === data.length) void this.#check(job, data);
  }

  /** A plain server sends resources unasked. */
  addPushed(resource: Omit<Resource, "data"> & { data: Uint8Array }): void {
    this.resources.set(resource.id, resource as Resource);
    this.#host.notices.emit("resource", resource as Resource);
  }

  allPushed(): void {
    this.#listed = true;
    this.#wake();
  }

  end(reason: RaskError): void {
    this.#ended = reason;
    this.#wake();
  }

  #start(main: ResourceInfo | undefined): void {
    for (const id of idsOf(main)) {
      const info = this.manifest.get(id);
      if (!info || this.#jobs.has(id)) continue;
      const job = { info, hash: toHex(info.hash), offset: 0 };
      if (this.#running.size === 0) this.#loadedBytes = this.#totalBytes = 0;
      this.#totalBytes += info.size;
      this.#jobs.set(id, job);
      this.#running.add(job);
      void this.#fetch(job);
    }
  }

  async #fetch(job: Job): Promise<void> {
    const { clock, options } = this.#settings;
    const { size, name } = job.info;
    const cached = await this.#useCache((cache) => cache.get(job.hash));
    if (size > (options.maxResourceBytes ?? 2 ** 26)) {
      const message = `${name} is over the client's maxResourceBytes.`;
      return this.#finish(job, new RaskError("RESOURCE_TOO_LARGE", message));
    }
    // A copy, so that game code and the cache cannot change each other's bytes.
    const data = new Uint8Array(cached instanceof Uint8Array ? cached : []);
    if (data.length === size && (await sha256(data, clock)) === job.hash) this.#finish(job, data);
    else if (size === 0) void this.#check(job, new Uint8Array());
    else this.#ask(job);
  }

  async #check(job: Job, data: Uint8Array<ArrayBuffer>): Promise<void> {
    job.downloading = job.data = undefined;
    if ((await sha256(data, this.#settings.clock)) === job.hash) {
      await this.#useCache((cache) => cache.set(job.hash, data.slice()));
      this.#finish(job, data);
    } else if (job.retried || data.length === 0) {
      this.#finish(job, new RaskError("RESOURCE_DAMAGED", `${job.info.name} arrived damaged.`));
    } else if (this.#running.has(job)) {
      job.retried = true;
      this.#advance(job, 0);
      this.#ask(job);
    }
  }

  #ask(job: Job): void {
    if (!this.#running.has(job)) return;
    job.downloading = true;
    this.#unasked.add(job);
    this.#host.requestsWait();
  }

  #advance(job: Job, offset: number): void {
    this.#loadedBytes += offset - job.offset;
    job.offset = offset;
    const progress = { loadedBytes: this.#loadedBytes, totalBytes: this.#totalBytes };
    this.#host.notices.emit("progress", progress);
  }

  #finish(job: Job, result: Uint8Array<ArrayBuffer> | RaskError): void {
    if (this.#ended || !this.#running.delete(job)) return;
    const { id, type, name, size } = job.info;
    if (result instanceof RaskError) {
      this.#host.errors.emit("error", (job.error = result));
    } else {
      if (job.offset < size) this.#advance(job, size);
      this.addPushed({ id, type, name, data: result });
    }
    this.#wake();
  }

  #cancel(id: number): void {
    const job = this.#jobs.get(id);
    this.#jobs.delete(id);
    if (!job || !this.#running.delete(job)) return;
    this.#unasked.delete(job);
    this.#loadedBytes -= job.offset;
    this.#totalBytes -= job.info.size;
  }

  #useCache(use: (cache: ResourceCache) => unknown): Promise<unknown> | undefined {
    const cache = this.#cache;
    if (!cache) return undefined;
    return new Promise((resolve) => {
      const cancel = this.#settings.clock.schedule(CACHE_MS, () => resolve(undefined));
      void Promise.resolve(cache).then(use).then(resolve, resolve).then(cancel);
    });
  }

  #until(isDone: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiters.push(() => {
        if (this.#listed && isDone()) resolve();
        else if (this.#ended) reject(this.#ended);
        else return false;
        return true;
      });
      this.#wake();
    });
  }

  #wake(): void {
    this.#waiters = this.#waiters.filter((check) => !check());
  }
}

/** A resource and, for a character, its pages. */
function idsOf(info: ResourceInfo | undefined): number[] {
  return info ? [info.id, ...info.pages.map((page) => page.id)] : [];
}
