import { viewOf } from "./bytes.ts";
import { FormatError } from "./format-error.ts";
import { checkInput, checkSize, type FormatLimits } from "./limits.ts";
import { readSpineJson, type Skeleton } from "./skeleton.ts";
import { invalidSkeleton } from "./spine-values.ts";
import { type AnimationClip, checkTargets, readClips } from "./timelines.ts";

export interface AnimationSource {
  /** The resource id of the character that the animations move. */
  readonly characterId: number;
  /** JSON: Spine's animations by name, alone or under "animations" as in a whole export. */
  readonly json: Uint8Array;
  /** If given, the animations may move only its bones and slots. It is not written. */
  readonly skeleton?: Skeleton;
}

export interface Animation {
  readonly majorVersion: number;
  readonly minorVersion: number;
  readonly characterId: number;
  /** A view of the JSON's bytes. */
  readonly json: Uint8Array;
  readonly animations: readonly AnimationClip[];
}

const HEADER_BYTES = 8;
const MAJOR_VERSION = 1;

/** Checks the animations and writes them as a resource of version 1.0. */
export function writeAnimation(
  source: AnimationSource,
  limits?: Partial<FormatLimits>,
): Uint8Array {
  const { characterId, json, skeleton } = source;
  if (typeof characterId !== "number" || characterId !== characterId >>> 0) {
    throw new FormatError(
      "INVALID_ARGUMENT",
      `characterId must be a whole number from 0 to 4294967295, not ${characterId}.`,
    );
  }
  checkInput(json, limits);
  checkSize(HEADER_BYTES + json.length, limits);
  const clips = clipsIn(json, limits);
  if (skeleton) checkTargets(clips, skeleton.bones, skeleton.slots);

  const bytes = new Uint8Array(HEADER_BYTES + json.length);
  viewOf(bytes).setUint16(0, MAJOR_VERSION, true);
  viewOf(bytes).setUint32(4, characterId, true);
  bytes.set(json, HEADER_BYTES);
  return bytes;
}

/** Reads an animation resource of any version 1.x. */
export function readAnimation(bytes: Uint8Array, limits?: Partial<FormatLimits>): Animation {
  checkInput(bytes, limits);
  if (bytes.length < HEADER_BYTES) {
    throw new FormatError("TRUNCATED", "the animation ends inside its header. Send it again.");
  }
  const view = viewOf(bytes);
  const majorVersion = view.getUint16(0, true);
  const minorVersion = view.getUint16(2, true);
  if (majorVersion !== MAJOR_VERSION) {
    throw new FormatError(
      "UNSUPPORTED_VERSION",
      `the animation has version ${majorVersion}.${minorVersion}, and this reader knows 1.x. ` +
        "Update @rask/resource-formats.",
    );
  }
  let json = bytes.subarray(HEADER_BYTES);
  // Some servers put a line feed after each resource. In UTF-16 it would be half a character.
  if (json.length % 2 === 1 && json.at(-1) === 10 && json.subarray(0, 4).includes(0)) {
    json = json.subarray(0, -1);
  }
  const characterId = view.getUint32(4, true);
  return { majorVersion, minorVersion, characterId, json, animations: clipsIn(json, limits) };
}

function clipsIn(bytes: Uint8Array, limits: Partial<FormatLimits> | undefined): AnimationClip[] {
  const json = readSpineJson(bytes, limits);
  const clips = readClips(Array.isArray(json.bones) ? json.animations : (json.animations ?? json));
  if (clips.length === 0) throw invalidSkeleton("the JSON holds no animation");
  return clips;
}
