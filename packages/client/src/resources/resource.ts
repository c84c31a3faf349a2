export type Bytes = Uint8Array<ArrayBuffer>;

export const CHARACTER = 3;
export const ANIMATION = 256;

/** A resource as the server lists it. */
export interface ResourceInfo {
  readonly id: number;
  /** 2 texture, 3 character, 4 sound, 256 animation, 257 file. */
  readonly type: number;
  /** Its path in the server's folder. */
  readonly name: string;
  readonly size: number;
  /** SHA-256 of its bytes. */
  readonly hash: Uint8Array;
  /** A character's atlas pages: each one's name in the atlas, and the resource that holds it. */
  readonly pages: readonly { readonly name: string; readonly id: number }[];
}

export interface Resource {
  readonly id: number;
  readonly type: number;
  /** The plain protocol has no names, so there it is the id. */
  readonly name: string;
  readonly data: Uint8Array<ArrayBuffer>;
}

/** Of the resources that are loading together, those from the cache included. */
export interface Progress {
  readonly loadedBytes: number;
  readonly totalBytes: number;
}

/**
 * Keeps resources between visits, by the hex SHA-256 of their bytes. All that it returns is checked,
 * so a cache that fails, hangs or lies costs only a download. A `Map` is one.
 */
export interface ResourceCache {
  get(hash: string): Uint8Array | undefined | Promise<Uint8Array | undefined>;
  set(hash: string, data: Uint8Array): unknown;
}
