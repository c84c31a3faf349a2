import { RaskError } from "@rask/connection";
import type { Client } from "../client.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export interface Character {
  /** The PNG of the first page. */
  readonly texture: Bytes;
  /** The `.atlas` file. */
  readonly atlas: Bytes;
  /** The Spine `.json` file. */
  readonly animation: Bytes;
  /** The PNG of every page, by its name in the atlas. Empty under the plain protocol. */
  readonly pages: ReadonlyMap<string, Bytes>;
}

const CHARACTER = 3;
const HEADER_BYTES = 12;

/** Loads a character with all its pages, and gives views of its files. */
export async function unpackCharacter(
  client: Pick<Client, "load" | "manifest" | "resources">,
  name: string,
): Promise<Character> {
  const { id, type, data } = await client.load(name);
  if (type !== CHARACTER || data.length < HEADER_BYTES) {
    throw new RaskError("UNKNOWN_RESOURCE", `${name} is not a character.`);
  }
  const lengths = new DataView(data.buffer, data.byteOffset);
  let end = HEADER_BYTES;
  const part = (at: number): Bytes => data.subarray(end, (end += lengths.getUint32(at, true)));
  const [texture, atlas, animation] = [part(0), part(4), part(8)];
  const pages = new Map<string, Bytes>();
  for (const page of client.manifest.get(id)?.pages ?? []) {
    const image = page.id === id ? texture : client.resources.get(page.id)?.data;
    if (!image) throw new RaskError("UNKNOWN_RESOURCE", `${name} lacks its page ${page.name}.`);
    pages.set(page.name, image);
  }
  if (end > data.length) throw new RaskError("RESOURCE_DAMAGED", `${name} is cut short.`);
  return { texture, atlas, animation, pages };
}
