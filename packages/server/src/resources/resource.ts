import type { FormatLimits } from "@rask/resource-formats";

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

export type ResourceLimits = FormatLimits;

/** Each type comes after those that it can refer to. */
export const TYPES = { texture: 2, sound: 4, file: 257, character: 3, animation: 256 } as const;
export type ResourceTypeName = keyof typeof TYPES;
export const TYPE_NAMES = Object.keys(TYPES) as ResourceTypeName[];

export function typeName(type: unknown): ResourceTypeName | undefined {
  return TYPE_NAMES.find((name) => name === type || TYPES[name] === type);
}

/** Sorts pages before their characters, and characters before their animations. */
export function byDependency(a: Resource, b: Resource): number {
  return TYPE_NAMES.indexOf(typeName(a.type)!) - TYPE_NAMES.indexOf(typeName(b.type)!);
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
    Buffer.compare(a.hash, b.hash) === 0 &&
    a.pages.every((page, index) => page.id === b.pages[index]?.id)
  );
}
