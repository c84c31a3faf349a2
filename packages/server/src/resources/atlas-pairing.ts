import { posix } from "node:path";
import { kindOf, stemOf } from "./file-kinds.ts";
import { refusal } from "./resource-error.ts";

/** Finds the atlas that a skeleton belongs with. */
export class AtlasPairing {
  readonly #byStem = new Map<string, string>();
  readonly #byFolder = new Map<string, string[]>();

  constructor(names: Iterable<string>) {
    for (const name of names) {
      // Of hero.atlas and its copy hero.atlas.txt, the first counts.
      if (kindOf(name) !== "atlas" || this.#byStem.has(stemOf(name))) continue;
      this.#byStem.set(stemOf(name), name);
      const folder = posix.dirname(name);
      if (!this.#byFolder.has(folder)) this.#byFolder.set(folder, []);
      this.#byFolder.get(folder)!.push(name);
    }
  }

  namesake(skeleton: string): string | undefined {
    return this.#byStem.get(stemOf(skeleton));
  }

  atlasOf(skeleton: string): string {
    const nearby = this.#byFolder.get(posix.dirname(skeleton)) ?? [];
    const atlas = this.namesake(skeleton) ?? (nearby.length === 1 ? nearby[0] : undefined);
    if (atlas) return atlas;
    const wayOut = 'or name its "atlas" in resources.json.';
    if (nearby.length === 0) {
      const cause = "this skeleton has no atlas in its folder";
      throw refusal(skeleton, "MISSING_ATLAS", `${cause}. Export one beside it, ${wayOut}`);
    }
    const cause = `this skeleton could belong with ${nearby.slice(0, 5).join(" or ")}`;
    throw refusal(skeleton, "AMBIGUOUS_ATLAS", `${cause}. Give one the same name, ${wayOut}`);
  }
}
