import { posix } from "node:path";
import { kindOf, stemOf } from "../file-kinds.ts";
import { asRefusal, refusal, type ResourceError } from "../resource-error.ts";

const WAY_OUT = 'or name its "atlas" in resources.json.';
/** Spine's mark on the second packing of the same images, with premultiplied alpha. */
const PREMULTIPLIED = /[-_]pma$/;

/** What exporters add to a name. The last is DragonBones's. */
const ATLAS_MARKS = ["", "-pma", "_pma", "_tex"];

/** Finds the atlas that a skeleton belongs with. */
export class AtlasPairing {
  /** By file name, without folder and ending. */
  readonly #byTitle = new Map<string, string[]>();
  readonly #byFolder = new Map<string, string[]>();
  /** An atlas beside JSON of its own name is not for a skeleton in another folder. */
  readonly #jsonStems = new Set<string>();

  constructor(names: Iterable<string>) {
    const stems = new Set<string>();
    for (const name of names) {
      if (kindOf(name) === "json") this.#jsonStems.add(stemOf(name));
      // Of hero.atlas and its copy hero.atlas.txt, the first counts.
      if (kindOf(name) !== "atlas" || stems.has(stemOf(name))) continue;
      stems.add(stemOf(name));
      append(this.#byTitle, titleOf(name), name);
      append(this.#byFolder, posix.dirname(name), name);
    }
  }

  hasNamesake(skeleton: string): boolean {
    return this.#nearby(skeleton).some((atlas) => stemOf(atlas) === stemOf(skeleton));
  }

  /**
   * Returns what `pair` makes with the atlas that has the skeleton's regions and the closest name.
   * `pair` refuses with `MISSING_REGION` if an atlas lacks one. `mayFit` is a quick test for the same.
   */
  async find<Pair>(
    skeleton: string,
    pair: (atlas: string) => Promise<Pair>,
    mayFit: (atlas: string) => Promise<boolean>,
  ): Promise<Pair> {
    const nearby = this.#nearby(skeleton);
    const related = relatedTitles(skeleton).map((title) => this.#byTitle.get(title) ?? []);
    const named = related.flat().filter((atlas) => nearby.includes(atlas));
    let closest: ResourceError | undefined;
    for (const atlas of named.length === 0 && nearby.length === 1 ? nearby : named) {
      try {
        return await pair(atlas);
      } catch (error) {
        if (asRefusal(error).code !== "MISSING_REGION") throw closest ?? error;
        closest ??= asRefusal(error);
      }
    }

    const unclaimed = (atlases: string[]): string[] =>
      atlases.filter((atlas) => !this.#jsonStems.has(stemOf(atlas)));
    // Where its own atlas is only out of date, a namesake in another folder would hide that.
    for (const candidates of closest ? [nearby] : [nearby, ...related.map(unclaimed)]) {
      const fitting = await fittingOf(candidates, pair, mayFit);
      if (fitting.size === 1) return [...fitting.values()][0]!;
      if (fitting.size === 0) continue;
      const cause = `this skeleton could belong with ${[...fitting.keys()].slice(0, 5).join(" or ")}`;
      throw refusal(skeleton, "AMBIGUOUS_ATLAS", `${cause}. Give one the same name, ${WAY_OUT}`);
    }
    if (closest) throw closest;
    const cause =
      nearby.length === 0
        ? "this skeleton has no atlas in its folder"
        : "no atlas in this skeleton's folder is whole and has all its regions";
    throw refusal(skeleton, "MISSING_ATLAS", `${cause}. Export one beside it, ${WAY_OUT}`);
  }

  #nearby(skeleton: string): string[] {
    return this.#byFolder.get(posix.dirname(skeleton)) ?? [];
  }
}

/** Of two packings of the same images, only the plain one counts. */
async function fittingOf<Pair>(
  atlases: readonly string[],
  pair: (atlas: string) => Promise<Pair>,
  mayFit: (atlas: string) => Promise<boolean>,
): Promise<Map<string, Pair>> {
  const fitting = new Map<string, Pair>();
  for (const atlas of atlases) {
    try {
      if (await mayFit(atlas)) fitting.set(atlas, await pair(atlas));
    } catch (error) {
      // What is wrong with an atlas is reported when it is read by itself.
      asRefusal(error);
    }
  }
  const stems = new Set([...fitting.keys()].map(stemOf));
  const isTwin = (stem: string): boolean =>
    PREMULTIPLIED.test(stem) && stems.has(stem.replace(PREMULTIPLIED, ""));
  return new Map([...fitting].filter(([atlas]) => !isTwin(stemOf(atlas))));
}

/** The closest first: for hero-pro.json, "hero-pro", "hero-pro-pma", "hero" and "hero-pma". */
function relatedTitles(skeleton: string): string[] {
  const title = titleOf(skeleton);
  const starts = Array.from(title.matchAll(/[-_ .]/g), ({ index }) => title.slice(0, index));
  return [title, ...starts.reverse()].flatMap((start) => ATLAS_MARKS.map((mark) => start + mark));
}

function titleOf(name: string): string {
  return posix.basename(stemOf(name));
}

function append(lists: Map<string, string[]>, key: string, name: string): void {
  if (!lists.get(key)?.push(name)) lists.set(key, [name]);
}
