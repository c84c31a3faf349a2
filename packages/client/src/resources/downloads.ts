import { RaskError } from "@rask/connection";
import type { Emitter } from "@rask/connection/internal-client";
import type { ClientNotices } from "../client.ts";
import type { Settings } from "../net/settings.ts";
import { ByName } from "./by-name.ts";
import { Fetcher } from "./fetcher.ts";
import { globOf } from "./glob.ts";
import { GuardedCache } from "./guarded-cache.ts";
import { indexedDbCache } from "./indexed-db-cache.ts";
import { Manifest, type ManifestChange } from "./manifest.ts";
import { notOffered } from "./not-offered.ts";
import type { Bytes, Resource, ResourceInfo } from "./resource.ts";
import { toHex } from "./sha256.ts";
import { Transfers } from "./transfers.ts";

export interface DownloadsHost {
  readonly notices: Emitter<ClientNotices>;
  readonly errors: Emitter<ClientNotices>;
  requestsWait(): void;
  /** A resource was replaced or removed. */
  dropped(id: number): void;
}

interface Ending {
  /** Also by a failure, or by being given up. */
  readonly ended: Promise<void>;
  readonly end: () => void;
}

/** The loading of one version of a resource. It stays after it is done, to say which that was. */
interface Job extends Ending {
  readonly info: ResourceInfo;
  loadedBytes: number;
  error?: RaskError;
}

/** Loads the resources that are wanted, and keeps them up to date. It outlives a connection. */
export class Downloads {
  readonly manifest: Manifest = new Manifest();
  readonly resources: ByName<Resource> = new ByName();
  readonly transfers: Transfers;
  readonly #host: DownloadsHost;
  readonly #fetcher: Fetcher;
  readonly #maxResourceBytes: number;
  readonly #wantsAll: boolean;
  /** The names and globs that `loaded` waits for. */
  readonly #wanted: Set<string> = new Set();
  /** One that matches nothing yet stays, for the files that are added later. */
  readonly #globs: Map<string, RegExp> = new Map();
  readonly #jobs: Map<number, Job> = new Map();
  readonly #running: Set<Job> = new Set();
  /** Set while more of the manifest is to come. */
  #listing: Ending | undefined = ending();
  #ended: RaskError | undefined;
  #loadedBytes: number = 0;
  #totalBytes: number = 0;

  constructor({ options, clock }: Settings, host: DownloadsHost) {
    const cache = options.cache ?? ("indexedDB" in globalThis && indexedDbCache());
    this.#host = host;
    this.transfers = new Transfers(host.requestsWait);
    this.#fetcher = new Fetcher(new GuardedCache(cache, clock), this.transfers, clock);
    this.#maxResourceBytes = options.maxResourceBytes ?? 2 ** 26;
    this.#wantsAll = !options.load;
    for (const pattern of options.load ?? []) this.#want(pattern.normalize());
  }

  get isListed(): boolean {
    return !this.#listing;
  }

  /** Resolves when nothing is loading, whatever has failed. */
  idle(): Promise<unknown> {
    return this.#until(() => [...this.#running]);
  }

  async loaded(): Promise<void> {
    await this.idle();
    for (const pattern of this.#wanted) await this.load(pattern);
    for (const { error } of this.#jobs.values()) if (error) throw error;
  }

  async load(given: string): Promise<Resource> {
    const pattern = `${given}`.normalize();
    this.#want(pattern);
    const jobs = await this.#until(() =>
      this.manifest.matching(pattern).flatMap((info) => this.#start(info)),
    );
    for (const { error } of jobs) if (error) throw error;
    const resource = this.resources.named(jobs[0]?.info.name ?? pattern);
    if (resource) return resource;
    this.#wanted.delete(pattern);
    throw notOffered(pattern, this.manifest);
  }

  /** Why a resource that the manifest lists is not at hand. */
  whyNotLoaded({ id, name }: ResourceInfo): RaskError {
    const job = this.#jobs.get(id);
    const cause = job
      ? "has not arrived yet. Await client.loaded() first"
      : 'is not among those in the option "load". Add it there, or await client.load(name)';
    return job?.error ?? new RaskError("RESOURCE_NOT_LOADED", `"${name}" ${cause}.`);
  }

  update({ entries, removed }: ManifestChange): void {
    for (const id of removed) {
      this.#cancel(id);
      this.resources.delete(id);
      this.#host.dropped(id);
    }
    const toStart = entries.filter((info) => {
      const before = this.#jobs.get(info.id)?.info;
      const sameName = before?.name === info.name;
      // It may have been replaced and put back, and the server has then stopped sending it.
      if (sameName && toHex(before.hash) === toHex(info.hash)) this.transfers.askAgain(info.id);
      else this.#cancel(info.id);
      return sameName || this.#isWanted(info.name);
    });
    for (const info of toStart) this.#start(info);
    this.allListed();
  }

  /** A plain server sends resources unasked. */
  add(resource: Resource): void {
    this.resources.set(resource);
    this.#host.dropped(resource.id);
    this.#host.notices.emit("resource", resource);
  }

  moreFollows(): void {
    this.#listing ??= ending();
  }

  allListed(): void {
    this.#listing?.end();
    this.#listing = undefined;
  }

  end(reason: RaskError): void {
    this.#ended = reason;
    for (const waited of [this.#listing, ...this.#running]) waited?.end();
  }

  #want(pattern: string): void {
    if (this.#wantsAll) return;
    const glob = globOf(pattern);
    if (glob) this.#globs.set(pattern, glob);
    this.#wanted.add(pattern);
  }

  #isWanted(name: string): boolean {
    if (this.#wantsAll || this.#wanted.has(name)) return true;
    for (const [pattern, glob] of this.#globs) {
      if (!this.manifest.named(pattern) && glob.test(name)) return true;
    }
    return false;
  }

  /** Waits for the manifest, and until none of these jobs runs. They may be replaced meanwhile. */
  async #until(jobsNow: () => Job[]): Promise<Job[]> {
    for (;;) {
      const jobs = this.isListed ? jobsNow() : [];
      const waited = this.#listing ? [this.#listing] : jobs.filter((job) => this.#running.has(job));
      if (waited.length === 0) return jobs;
      if (this.#ended) throw this.#ended;
      await Promise.all(waited.map(({ ended }) => ended));
    }
  }

  /** Returns the jobs of a resource and, for a character, of its pages and parts. */
  #start(main: ResourceInfo): Job[] {
    const { byId, splits } = this.manifest;
    const ids = [main.id, ...main.pages.map(({ id }) => id), ...(splits.get(main)?.partIds ?? [])];
    return ids.flatMap((id) => {
      const info = byId.get(id);
      return info ? (this.#jobs.get(id) ?? this.#begin(info)) : [];
    });
  }

  #begin(info: ResourceInfo): Job {
    const job = { info, loadedBytes: 0, ...ending() };
    if (this.#running.size === 0) this.#loadedBytes = this.#totalBytes = 0;
    this.#totalBytes += info.size;
    this.#jobs.set(info.id, job);
    this.#running.add(job);
    void this.#fetch(job).then((result) => this.#finish(job, result));
    return job;
  }

  async #fetch(job: Job): Promise<Bytes | RaskError> {
    const { info } = job;
    if (info.size > this.#maxResourceBytes) {
      const message = `${info.name} is over the client's maxResourceBytes.`;
      return new RaskError("RESOURCE_TOO_LARGE", message);
    }
    return this.#fetcher.fetch({
      info,
      split: this.manifest.splits.get(info),
      isWanted: () => this.#running.has(job),
      progress: (share) => this.#advance(job, Math.round(share * info.size)),
      partOf: async (id) => {
        // A part that has parts could lead in a circle.
        const part = this.#jobs.get(id);
        if (!part || this.manifest.splits.has(part.info)) return undefined;
        await part.ended;
        return this.resources.byId.get(id)?.data;
      },
    });
  }

  #advance(job: Job, loadedBytes: number): void {
    this.#loadedBytes += loadedBytes - job.loadedBytes;
    job.loadedBytes = loadedBytes;
    const progress = { loadedBytes: this.#loadedBytes, totalBytes: this.#totalBytes };
    this.#host.notices.emit("progress", progress);
  }

  #finish(job: Job, result: Bytes | RaskError): void {
    if (this.#ended || !this.#running.delete(job)) return;
    const { id, type, name, size } = job.info;
    if (result instanceof RaskError) {
      this.#host.errors.emit("error", (job.error = result));
    } else {
      if (job.loadedBytes < size) this.#advance(job, size);
      this.add({ id, type, name, data: result });
    }
    job.end();
  }

  #cancel(id: number): void {
    const job = this.#jobs.get(id);
    this.#jobs.delete(id);
    if (!job || !this.#running.delete(job)) return;
    this.transfers.cancel(id);
    this.#loadedBytes -= job.loadedBytes;
    this.#totalBytes -= job.info.size;
    job.end();
  }
}

function ending(): Ending {
  let end!: () => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  return { ended, end };
}
