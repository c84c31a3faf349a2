import { isUrl } from "../resources/paths.ts";
import { loadPath, type ResourceSource } from "./load-path.ts";

interface PhaserFile {
  readonly type: string;
  url: unknown;
  load(): void;
}

/** A scene's `load` in Phaser 3 or 4, by shape, so that Rask does not depend on it. */
export interface PhaserLoader {
  readonly textureManager: object;
  on(event: string, listener: (...args: never) => void): unknown;
  image(key: string, url: string): unknown;
  nextFile(file: never, success: boolean): void;
}

/** On a game's texture manager: the image that each tileset's name stands for. */
const TILESETS = /* @__PURE__ */ Symbol.for("rask.phaser.tilesets");

interface TiledMap {
  readonly tilesets?: readonly { readonly name: string; readonly image?: string }[];
}

/**
 * Makes a scene's loader take every path from the client's resources. A Tiled map brings the images
 * of its tilesets, each under its tileset's name. Call it at the start of `preload`.
 */
export function routePhaserLoader(client: ResourceSource, loader: PhaserLoader): void {
  const route = (_key: string, _type: string, _loader: unknown, file: PhaserFile): void => {
    const { url: path, load } = file;
    if (typeof path !== "string" || isUrl(path)) return;
    file.load = async () => {
      try {
        const name = await loadPath(client, path);
        if (file.type === "tilemapJSON") await addTilesets(client, loader, name);
        file.url = client.resourceUrl(name);
      } catch (error) {
        console.error(error);
        return loader.nextFile(file as never, false);
      }
      load.call(file);
    };
  };
  loader.on("addfile", route);
}

async function addTilesets(
  client: ResourceSource,
  loader: PhaserLoader,
  map: string,
): Promise<void> {
  const textures: { [TILESETS]?: Map<string, string> } = loader.textureManager;
  const taken = (textures[TILESETS] ??= new Map());
  for (const { name, image } of client.resourceJson<TiledMap>(map).tilesets ?? []) {
    // A map often names its images where the artist keeps them, and the game then loads its own.
    const found = image && (await loadPath(client, `${map}/../${image}`).catch(() => undefined));
    if (!found) continue;
    if (!taken.has(name)) taken.set(name, found);
    const key = taken.get(name) === found ? name : found;
    if (key !== name) {
      console.warn(
        `Two tilesets are called "${name}". For ${map}, write addTilesetImage("${name}", "${key}").`,
      );
    }
    loader.image(key, client.resourceUrl(found));
  }
}
