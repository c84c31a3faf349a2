import { type Clock, RaskError } from "@rask/connection";
import { joinCharacter } from "./character-layout.ts";
import type { GuardedCache } from "./guarded-cache.ts";
import { inflate } from "./inflate.ts";
import type { Split } from "./manifest.ts";
import type { Bytes, ResourceInfo } from "./resource.ts";
import { sha256, toHex } from "./sha256.ts";
import type { Transfers, Wish } from "./transfers.ts";

/** The getting of one version of a resource. */
export interface Errand {
  readonly info: ResourceInfo;
  readonly split: Split | undefined;
  /** False once the resource is replaced or removed, when its id must be left to the next. */
  isWanted(): boolean;
  progress(share: number): void;
  /** The bytes of another resource, once it is loaded. */
  partOf(id: number): Promise<Bytes | undefined>;
}

/** Gets a resource's bytes from the cache or the server, and checks them against their hash. */
export class Fetcher {
  readonly #cache: GuardedCache;
  readonly #transfers: Transfers;
  readonly #clock: Clock;

  constructor(cache: GuardedCache, transfers: Transfers, clock: Clock) {
    this.#cache = cache;
    this.#transfers = transfers;
    this.#clock = clock;
  }

  /** A download that arrives damaged gets a second try. */
  async fetch(errand: Errand): Promise<Bytes | RaskError> {
    const { info, split } = errand;
    return (
      (await this.#fromCache(info)) ??
      (await (split ? this.#fromParts(errand, split) : this.#fromServer(errand, info))) ??
      (await this.#fromServer(errand, info)) ??
      new RaskError("RESOURCE_DAMAGED", `${info.name} arrived damaged.`)
    );
  }

  async #fromCache(wish: Wish): Promise<Bytes | undefined> {
    return this.#checked(wish, await this.#cache.get(toHex(wish.hash)));
  }

  /** A character's first page and atlas are resources of their own, and need not travel twice. */
  async #fromParts(errand: Errand, split: Split): Promise<Bytes | undefined> {
    if (split.size > errand.info.size) return undefined;
    const rest = (await this.#fromCache(split)) ?? (await this.#fromServer(errand, split));
    const [texture, atlas] = await Promise.all(split.partIds.map(errand.partOf));
    return this.#checked(
      errand.info,
      texture && atlas && rest && joinCharacter([texture, atlas, rest]),
    );
  }

  async #fromServer(errand: Errand, wish: Wish): Promise<Bytes | undefined> {
    if (!errand.isWanted()) return undefined;
    const bytes = await this.#transfers.get(wish, errand.progress);
    const plain = bytes.length < wish.size ? await this.#inflate(bytes, wish.size) : bytes;
    const data = await this.#checked(wish, plain);
    if (data) await this.#cache.set(toHex(wish.hash), data);
    return data;
  }

  async #checked({ size, hash }: Wish, data: Bytes | undefined): Promise<Bytes | undefined> {
    return data?.length === size && (await sha256(data, this.#clock)) === toHex(hash)
      ? data
      : undefined;
  }

  #inflate(bytes: Bytes, size: number): Promise<Bytes | undefined> {
    const inflating = inflate(bytes, size);
    this.#clock.waitFor?.(inflating);
    return inflating;
  }
}
