export {
  type Animation,
  type AnimationSource,
  readAnimation,
  writeAnimation,
} from "./animation.ts";
export { type Atlas, type AtlasPage, type AtlasRegion, readAtlas } from "./atlas.ts";
export { type Character, readCharacter, writeCharacter } from "./character.ts";
export { escapeControls, FormatError, type FormatErrorCode } from "./format-error.ts";
export { readJson } from "./json.ts";
export { DEFAULT_FORMAT_LIMITS, type FormatLimits } from "./limits.ts";
export { type Bone, readSkeleton, type Skeleton, type Slot } from "./skeleton.ts";
export type { Attachment, Skin } from "./skins.ts";
export { readSound, type Sound } from "./sound.ts";
export { readText } from "./text.ts";
export { readTexture, type Texture } from "./texture.ts";
export type { AnimationClip } from "./timelines.ts";
