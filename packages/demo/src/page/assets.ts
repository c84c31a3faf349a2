// Turns the resources that the server delivered into things to draw. Any of them may be missing.
import { type Client, type Resource, unpackCharacter } from "@rask/client";
import { readAtlas, readSkeleton } from "@rask/resource-formats";
import type { Scenery } from "../draw/backdrop.ts";
import { Character } from "../draw/character.ts";
import type { Game } from "../game.ts";

export const TYPES = { texture: 2, character: 3, sound: 4 };

export function resourcesOf(client: Client<Game>, type: number): Resource[] {
  const all = [...client.resources.values()].filter((resource) => resource.type === type);
  return all.sort((a, b) => a.name.localeCompare(b.name));
}

/** The ground is the texture that has that word in its name, or else the first. */
export async function loadScenery(client: Client<Game>): Promise<Scenery> {
  const pages = [...client.manifest.values()].flatMap((info) => info.pages.map(({ name }) => name));
  const isPage = ({ name }: Resource): boolean => pages.includes(name.split("/").at(-1)!);
  const textures = resourcesOf(client, TYPES.texture).filter((texture) => !isPage(texture));
  const chosen = {
    ground: textures.find(({ name }) => /ground/i.test(name)) ?? textures[0],
    pine: client.resource("scenery/pine.png"),
    pond: client.resource("scenery/pond.png"),
    rock: client.resource("scenery/rock.png"),
    lantern: client.resource("scenery/lantern.png"),
  };
  const scenery: Scenery = {};
  for (const [role, texture] of Object.entries(chosen)) {
    if (texture) scenery[role as keyof Scenery] = await bitmapOf(texture.data);
  }
  return scenery;
}

export async function loadCharacter(client: Client<Game>): Promise<Character> {
  const [first] = resourcesOf(client, TYPES.character);
  if (!first) throw new Error("The resource folder has none.");
  const files = await unpackCharacter(client, first.name);
  const pages = new Map<string, ImageBitmap>();
  for (const [name, png] of files.pages) pages.set(name, await bitmapOf(png));
  return new Character(readSkeleton(files.animation), readAtlas(files.atlas), pages);
}

function bitmapOf(png: Uint8Array<ArrayBuffer>): Promise<ImageBitmap> {
  return createImageBitmap(new Blob([png], { type: "image/png" }));
}
