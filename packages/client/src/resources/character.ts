import { RaskError } from "@rask/connection";
import type { Client } from "../client.ts";
import { splitCharacter } from "./character-layout.ts";
import { type Bytes, CHARACTER } from "./resource.ts";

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

/** Loads a character with all its pages, and gives views of its files. */
export async function unpackCharacter(
  client: Pick<Client, "load" | "manifest" | "resources">,
  name: string,
): Promise<Character> {
  const { id, type, data } = await client.load(name);
  if (type !== CHARACTER) throw new RaskError("UNKNOWN_RESOURCE", `${name} is not a character.`);
  const files = splitCharacter(data);
  if (!files) throw new RaskError("RESOURCE_DAMAGED", `${name} is cut short.`);
  const [texture, atlas, animation] = files;
  const pages = new Map<string, Bytes>();
  for (const page of client.manifest.get(id)?.pages ?? []) {
    const image = page.id === id ? texture : client.resources.get(page.id)?.data;
    if (!image) throw new RaskError("UNKNOWN_RESOURCE", `${name} lacks its page ${page.name}.`);
    pages.set(page.name, image);
  }
  return { texture, atlas, animation, pages };
}
