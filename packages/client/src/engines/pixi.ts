import { isUrl } from "../resources/paths.ts";
import { loadPath, type ResourceSource } from "./load-path.ts";

interface PixiParser {
  load?(url: string, ...more: never): Promise<unknown>;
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
    const load: Load = async (url, ...more) => {
      // Its `url` is made absolute, but the asset keeps the path as it was given.
      const path = (more as [{ src?: string }?])[0]?.src ?? url;
      if (isUrl(path)) return original.call(parser, url, ...more);
      const name = await loadPath(client, path);
      // PixiJS reads a font's family and the "@2x" of a picture from the URL. A fetch drops this.
      return original.call(parser, `${client.resourceUrl(name)}#/${name.replace(/['#?%]/g, "_")}`, ...more);
    };
    parser.load = Object.assign(load, { [ORIGINAL]: original });
  }
}
