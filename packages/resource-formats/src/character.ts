import { readAtlas } from "./atlas.ts";
import { viewOf } from "./bytes.ts";
import { FormatError } from "./format-error.ts";
import { checkInput, checkSize, type FormatLimits } from "./limits.ts";
import { readSkeleton } from "./skeleton.ts";
import { checkRegions } from "./skins.ts";
import { readTexture } from "./texture.ts";

/** The bytes of a character's three files. */
export interface Character {
  /** The PNG of the atlas's first page. */
  readonly texture: Uint8Array;
  readonly atlas: Uint8Array;
  /** The Spine JSON: the skeleton with its animations. */
  readonly animation: Uint8Array;
}

const HEADER_BYTES = 12;
const LINE_FEED = 10;

/** Checks the three files, alone and against each other, and joins them. */
export function writeCharacter(character: Character, limits?: Partial<FormatLimits>): Uint8Array {
  const parts = [character.texture, character.atlas, character.animation];
  for (const part of parts) checkInput(part, limits);
  const size = parts.reduce((sum, part) => sum + part.length, HEADER_BYTES);
  checkSize(size, limits);
  checkParts(character, limits);

  const bytes = new Uint8Array(size);
  let at = HEADER_BYTES;
  parts.forEach((part, index) => {
    viewOf(bytes).setUint32(index * 4, part.length, true);
    bytes.set(part, at);
    at += part.length;
  });
  return bytes;
}

/** Splits a character into views of its files, and checks them as `writeCharacter` does. */
export function readCharacter(bytes: Uint8Array, limits?: Partial<FormatLimits>): Character {
  checkInput(bytes, limits);
  let at = HEADER_BYTES;
  const next = (index: number): Uint8Array => {
    const start = at;
    if (at <= bytes.length) at += viewOf(bytes).getUint32(index * 4, true);
    if (at <= bytes.length) return bytes.subarray(start, at);
    throw new FormatError(
      "TRUNCATED",
      `the character has ${bytes.length} bytes and needs at least ${at}. Send it again.`,
    );
  };
  const character = { texture: next(0), atlas: next(1), animation: next(2) };
  // Some servers put a line feed after each resource.
  if (bytes.length > at + (bytes[at] === LINE_FEED ? 1 : 0)) {
    throw new FormatError(
      "TRAILING_BYTES",
      `the character has ${bytes.length} bytes, but its lengths add up to ${at}. Write it again.`,
    );
  }
  checkParts(character, limits);
  return character;
}

function checkParts(character: Character, limits: Partial<FormatLimits> | undefined): void {
  inPart("texture", () => readTexture(character.texture, limits));
  const atlas = inPart("atlas", () => readAtlas(character.atlas, limits));
  const { skins } = inPart("skeleton", () => readSkeleton(character.animation, limits));
  checkRegions(skins, atlas);
}

function inPart<Result>(part: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new FormatError(error.code, `in the character's ${part}, ${error.message}`);
  }
}
