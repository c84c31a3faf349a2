import { isUrl } from "../resources/paths.ts";
import { loadPath, type ResourceSource } from "./load-path.ts";

interface PixiParser {
  readonly name?: string;
  load?(url: string, asset?: { src?: string; data?: object }, loader?: unknown): Promise<unknown>;
}

/** PixiJS 8's `Assets`, by shape, so that Rask does not depend on it. */
export interface PixiAssets {
  readonly loader: { readonly parsers: readonly PixiParser[] };
}

/** Marks a replaced `load` with the one that it stands for. */
const ORIGINAL = /* @__PURE__ */ Symbol.for("rask.pixi.load");
type Load = NonNullable<PixiParser["load"]> & { [ORIGINAL]?: Load };

/**
 * Makes `Assets.load` take every path from the client's resources, and so also the files that those
 * name. Call it again for a new client, or after adding a load parser to PixiJS.
 */
export function routePixiAssets(client: ResourceSource, assets: PixiAssets): void {
  for (const parser of assets.loader.parsers) {
    const present: Load | undefined = parser.load;
    if (!present) continue;
    const original = present[ORIGINAL] ?? present;
    const load: Load = async (url, asset, loader) => {
      // Its `url` is made absolute, but the asset keeps the path as it was given.
      const path = asset?.src ?? url;
      if (isUrl(path)) return original.call(parser, url, asset, loader);
      const name = await loadPath(client, path);
      // PixiJS would read these two from the file's URL. A fetch leaves the fragment out.
      const resolution = /@[\d.]+x/.exec(name)?.[0];
      const data = parser.name === "loadWebFont" && { family: familyOf(name), ...asset?.data };
      const own = client.resourceUrl(name) + (resolution ? `#${resolution}` : "");
      return original.call(parser, own, data ? { ...asset, data } : asset, loader);
    };
    parser.load = Object.assign(load, { [ORIGINAL]: original });
  }
}

/** "fonts/big-title.ttf" gives "Big Title". */
function familyOf(name: string): string {
  const words = name
    .replace(/.*\/|\.[^.]*$/g, "")
    .toLowerCase()
    .split(/[-_ ]/);
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(" ");
}
