import type { Atlas } from "./atlas.ts";
import { FormatError, quote } from "./format-error.ts";
import {
  asName,
  asObject,
  invalidSkeleton,
  itemsOf,
  type JsonObject,
  membersOf,
  numberIn,
  optionalName,
} from "./spine-values.ts";

export interface Skin {
  readonly name: string;
  readonly attachments: readonly Attachment[];
}

export interface Attachment {
  readonly slot: string;
  /** What slots and animations call it. */
  readonly name: string;
  /** Spine's word: "region", "mesh", "linkedmesh", "boundingbox", "path", "point", "clipping". */
  readonly type: string;
  /** The atlas region that it shows, if it shows one. For a sequence, the frames' common start. */
  readonly region: string | undefined;
  /** The attachment as exported, for its transform and vertices. */
  readonly json: JsonObject;
}

/** Spine 3.8 changed skins from an object by name to an array. */
export function readSkins(value: unknown, slots: ReadonlySet<string>): Skin[] {
  if (!Array.isArray(value)) {
    return Array.from(membersOf(value, '"skins"'), ([name, skin]) => readSkin(name, skin, slots));
  }
  return itemsOf(value, '"skins"').map((item) => {
    const skin = asObject(item, "a skin");
    return readSkin(asName(skin.name, "a skin's name"), skin.attachments, slots);
  });
}

function readSkin(skin: string, bySlot: unknown, slots: ReadonlySet<string>): Skin {
  const attachments: Attachment[] = [];
  for (const [slot, byName] of membersOf(bySlot, `skin ${quote(skin)}`)) {
    if (!slots.has(slot)) {
      throw invalidSkeleton(`skin ${quote(skin)} fills slot ${quote(slot)}, which does not exist`);
    }
    for (const [name, value] of membersOf(byName, `slot ${quote(slot)} of a skin`)) {
      const what = `attachment ${quote(name)}`;
      const json = asObject(value, what);
      const type = optionalName(json.type, `the type of ${what}`) ?? "region";
      const shows = type === "region" || type.endsWith("mesh");
      const region = shows
        ? asName(json.path ?? json.name ?? name, `the path of ${what}`)
        : undefined;
      attachments.push({ slot, name, type, region, json });
    }
  }
  return { name: skin, attachments };
}

/** Throws unless the atlas has every region that the skins show. */
export function checkRegions(skins: readonly Skin[], atlas: Atlas): void {
  // Spine's runtimes take a region's name as it is written since 4.0, and trimmed it before.
  const regions = new Set(atlas.regions.flatMap(({ name }) => [name, name.trim()]));
  const runEnds = new Map<string, number>();
  for (const skin of skins) {
    for (const { name, region, json } of skin.attachments) {
      if (region === undefined) continue;
      const missing = json.sequence
        ? missingFrame(region, asObject(json.sequence, "a sequence"), regions, runEnds)
        : regions.has(region)
          ? undefined
          : region;
      if (missing === undefined) continue;
      throw new FormatError(
        "MISSING_REGION",
        `attachment ${quote(name)} needs region ${quote(missing)}, which the atlas does not have. ` +
          "Export the atlas again.",
      );
    }
  }
}

/** `runEnds` skips frames already found, so that many attachments can share a long sequence. */
function missingFrame(
  prefix: string,
  sequence: JsonObject,
  regions: ReadonlySet<string>,
  runEnds: Map<string, number>,
): string | undefined {
  const count = numberIn(sequence, "count", 0, "a sequence");
  const start = numberIn(sequence, "start", 1, "a sequence");
  const digits = numberIn(sequence, "digits", 0, "a sequence");
  if (![count, start, digits].every((n) => n === (n | 0) && n >= 0) || digits > 32) {
    throw invalidSkeleton(`the sequence of ${quote(prefix)} has a bad count, start or digits`);
  }
  const visited: string[] = [];
  let frame = start;
  while (frame < start + count) {
    const name = prefix + String(frame).padStart(digits, "0");
    if (!regions.has(name)) return name;
    const key = `${digits} ${frame} ${prefix}`;
    visited.push(key);
    frame = runEnds.get(key) ?? frame + 1;
  }
  for (const key of visited) runEnds.set(key, frame);
  return undefined;
}
