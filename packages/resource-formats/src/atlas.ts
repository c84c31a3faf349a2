import { entriesOf, type Entry, invalidAtlas } from "./atlas-entries.ts";
import { FormatError, quote } from "./format-error.ts";
import { checkInput, type FormatLimits } from "./limits.ts";
import { refuseEmpty, refuseOtherFormats, wrongFormat } from "./other-formats.ts";
import { readText } from "./text.ts";

export interface Atlas {
  readonly pages: readonly AtlasPage[];
  readonly regions: readonly AtlasRegion[];
}

export interface AtlasPage {
  /** The image's path from the atlas, as written. */
  readonly name: string;
  /** Old atlases do not give a size. */
  readonly width: number | undefined;
  readonly height: number | undefined;
  readonly premultipliedAlpha: boolean;
  /** What the images were scaled by when they were packed. */
  readonly scale: number;
}

export interface AtlasRegion {
  /** With any spaces around it, which count in Spine. */
  readonly name: string;
  readonly page: string;
  /** The top left corner on the page. */
  readonly x: number;
  readonly y: number;
  /** After trimming and before rotation: at 90 degrees it covers `height` by `width` of the page. */
  readonly width: number;
  readonly height: number;
  /** How far the image was turned counter-clockwise to pack it. */
  readonly degrees: number;
  /** Pixels trimmed from the left. */
  readonly offsetX: number;
  /** Pixels trimmed from the bottom. */
  readonly offsetY: number;
  /** The size before trimming. */
  readonly originalWidth: number;
  readonly originalHeight: number;
  /** Tells apart the frames that share a name; otherwise -1. */
  readonly index: number;
  /** A nine-patch's left, right, top and bottom borders. */
  readonly split: readonly number[] | undefined;
  /** A nine-patch's left, right, top and bottom padding. */
  readonly pad: readonly number[] | undefined;
}

const WANTED = "a libGDX or Spine atlas";
const REGION_KEYS = ["bounds", "xy", "rotate", "orig", "offset", "offsets", "index"];

/** Reads a libGDX or Spine atlas, in the old grammar (`xy`, `size`) or the new (`bounds`). */
export function readAtlas(bytes: Uint8Array, limits?: Partial<FormatLimits>): Atlas {
  checkInput(bytes, limits);
  refuseEmpty(bytes);
  refuseOtherFormats(bytes, WANTED);
  const text = readText(bytes, limits);
  if (/^\s*\{\s*"/.test(text)) throw wrongFormat("JSON", WANTED);
  if (/^\s*<[?!\w]/.test(text)) throw wrongFormat("XML or HTML", WANTED);

  const pages: AtlasPage[] = [];
  const regions: AtlasRegion[] = [];
  // Spine writes no space around a page's name, so one that has some shows an editor's padding.
  let isPadded: boolean | undefined;
  for (const entry of entriesOf(text)) {
    const page = pages.at(-1);
    isPadded ??= entry.written !== entry.name;
    if (isPage(entry)) pages.push(readPage(entry));
    else if (page)
      regions.push(readRegion(entry, isPadded ? entry.name : entry.written, page.name));
    else throw invalidAtlas(entry.line, `region ${quote(entry.name)} comes before any page`);
  }
  if (regions.length === 0) {
    throw new FormatError("INVALID_ATLAS", `there are no regions. Export it as ${WANTED}.`);
  }
  return { pages, regions };
}

/** Goes by the keys first, so that a blank line added or lost in an editor changes nothing. */
function isPage({ name, fields, followsBlank }: Entry): boolean {
  if (REGION_KEYS.some((key) => fields.has(key))) return false;
  return /\.(png|jpe?g|webp)$/i.test(name) || (followsBlank && fields.size > 0);
}

function readPage(entry: Entry): AtlasPage {
  const size = integers(entry, "size", 2, 0);
  const scale = entry.fields.get("scale");
  if (scale && !(Number(scale.value) > 0 && Number(scale.value) < Infinity)) {
    throw invalidAtlas(scale.line, `"scale" must be a number above 0, not ${quote(scale.value)}`);
  }
  return {
    name: entry.name,
    width: size?.[0] || undefined,
    height: size?.[1] || undefined,
    premultipliedAlpha: entry.fields.get("pma")?.value.toLowerCase() === "true",
    scale: Number(scale?.value ?? 1),
  };
}

function readRegion(entry: Entry, name: string, page: string): AtlasRegion {
  const bounds = integers(entry, "bounds", 4);
  const position = bounds ?? integers(entry, "xy", 2);
  const size = bounds?.slice(2) ?? integers(entry, "size", 2);
  if (!position || !size || size[0]! < 0 || size[1]! < 0) {
    throw invalidAtlas(entry.line, `region ${quote(entry.name)} has no position and size`);
  }
  const offsets = integers(entry, "offsets", 4);
  const offset = offsets ?? integers(entry, "offset", 2);
  const original = offsets?.slice(2) ?? integers(entry, "orig", 2, 0);
  return {
    name,
    page,
    x: position[0]!,
    y: position[1]!,
    width: size[0]!,
    height: size[1]!,
    degrees: degreesOf(entry),
    offsetX: offset?.[0] ?? 0,
    offsetY: offset?.[1] ?? 0,
    originalWidth: original?.[0] || size[0]!,
    originalHeight: original?.[1] || size[1]!,
    index: integers(entry, "index", 1)?.[0] ?? -1,
    split: integers(entry, "split", 4),
    pad: integers(entry, "pad", 4),
  };
}

function degreesOf(entry: Entry): number {
  const value = entry.fields.get("rotate")?.value.toLowerCase() ?? "false";
  return value === "false" ? 0 : value === "true" ? 90 : integers(entry, "rotate", 1)![0]!;
}

function integers(entry: Entry, key: string, count: number, min = -Infinity): number[] | undefined {
  const field = entry.fields.get(key);
  if (!field) return undefined;
  const values = field.value
    .split(",")
    .map((part) => (/^\s*-?\d{1,10}(\.0+)?\s*$/.test(part) ? Number(part) : NaN));
  if (values.length === count && values.every((value) => value >= min)) return values;
  const wanted = count === 1 ? "a whole number" : `${count} whole numbers`;
  throw invalidAtlas(field.line, `"${key}" needs ${wanted}, not ${quote(field.value)}`);
}
