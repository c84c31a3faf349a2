export interface Resource {
  readonly id: number;
  /** The protocol's number: 2 texture, 3 character, 4 sound, 256 animation, 257 file. */
  readonly type: number;
  readonly name: string;
  /** Shared by every download, so never write to it. */
  readonly data: Uint8Array;
  /** SHA-256 of `data`. */
  readonly hash: Uint8Array;
  /**
   * A character's atlas pages in order: the name in the atlas, and the resource that holds the
   * image. The first is the character itself. Empty for other types.
   */
  readonly pages: readonly { name: string; id: number }[];
}

/** Bytes that a client asks for by their hash. */
export type HashedBytes = Pick<Resource, "data" | "hash">;

/** A resource, with what else the manifest says of it. */
export interface Offer {
  readonly resource: Resource;
  /** Only where the name's ending would mislead. */
  readonly mediaType?: string | undefined;
  /** A client that has a character's first page and atlas under these ids needs only the rest. */
  readonly split?: { readonly partIds: readonly number[]; readonly rest: HashedBytes };
}

/** Each type comes after those that it can refer to. */
export const TYPES = { texture: 2, sound: 4, file: 257, character: 3, animation: 256 } as const;
export type ResourceTypeName = keyof typeof TYPES;
export const TYPE_NAMES = Object.keys(TYPES) as ResourceTypeName[];

export function typeName(type: unknown): ResourceTypeName | undefined {
  return TYPE_NAMES.find((name) => name === type || TYPES[name] === type);
}

const TYPE_ORDER: readonly number[] = Object.values(TYPES);

/** Sorts pages before their characters, and characters before their animations. */
export function byDependency(a: Offer, b: Offer): number {
  return TYPE_ORDER.indexOf(a.resource.type) - TYPE_ORDER.indexOf(b.resource.type);
}

/** The ids of the other resources without which this one is of no use. */
export function idsNeededBy({ type, data, pages }: Resource): number[] {
  if (type !== TYPES.animation) return pages.slice(1).map((page) => page.id);
  return [new DataView(data.buffer, data.byteOffset).getUint32(4, true)];
}

export function sameResource(a: Resource, b: Resource | undefined): boolean {
  return (
    a.id === b?.id &&
    a.type === b.type &&
    sameHash(a.hash, b.hash) &&
    a.pages.every((page, index) => page.id === b.pages[index]?.id)
  );
}

export function sameHash(a: Uint8Array, b: Uint8Array): boolean {
  return a === b || Buffer.compare(a, b) === 0;
}
