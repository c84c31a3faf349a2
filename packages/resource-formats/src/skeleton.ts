import { hasMark } from "./bytes.ts";
import { FormatError, quote } from "./format-error.ts";
import { readJson } from "./json.ts";
import { checkInput, type FormatLimits } from "./limits.ts";
import { refuseEmpty, refuseOtherFormats } from "./other-formats.ts";
import { readSkins, type Skin } from "./skins.ts";
import {
  asName,
  asObject,
  invalidSkeleton,
  isObject,
  itemsOf,
  type JsonObject,
  numberIn,
  optionalName,
} from "./spine-values.ts";
import { type AnimationClip, checkTargets, readClips } from "./timelines.ts";

export interface Skeleton {
  /** The Spine editor's version. Other tools that write this format leave it out. */
  readonly spineVersion: string | undefined;
  /** Parents come before their children. */
  readonly bones: readonly Bone[];
  /** In drawing order. */
  readonly slots: readonly Slot[];
  readonly skins: readonly Skin[];
  readonly animations: readonly AnimationClip[];
  /** The whole file, parsed, for a renderer. */
  readonly json: JsonObject;
}

/** A bone in the setup pose, relative to its parent. */
export interface Bone {
  readonly name: string;
  readonly parent: string | undefined;
  readonly x: number;
  readonly y: number;
  /** In degrees, counter-clockwise. */
  readonly rotation: number;
  readonly scaleX: number;
  readonly scaleY: number;
}

export interface Slot {
  readonly name: string;
  readonly bone: string;
  /** What it shows in the setup pose. */
  readonly attachment: string | undefined;
}

/** Reads Spine JSON and checks the names by which its parts refer to each other. */
export function readSkeleton(bytes: Uint8Array, limits?: Partial<FormatLimits>): Skeleton {
  const json = readSpineJson(bytes, limits);
  if (!Array.isArray(json.bones)) throw notSpine('JSON without "bones"', "Export JSON from Spine.");
  const header = asObject(json.skeleton ?? {}, '"skeleton"');
  const spineVersion = optionalName(header.spine, "the Spine version");
  const boneNames = new Set<string>();
  const slotNames = new Set<string>();
  const bones = json.bones.map((bone) => readBone(bone, boneNames));
  const slots = itemsOf(json.slots, '"slots"').map((slot) => readSlot(slot, slotNames, boneNames));
  const skins = readSkins(json.skins, slotNames);
  const animations = readClips(json.animations);
  checkTargets(animations, bones, slots);
  return { spineVersion, bones, slots, skins, animations, json };
}

/** Parses a JSON object, and names the formats that get mistaken for Spine's. */
export function readSpineJson(bytes: Uint8Array, limits?: Partial<FormatLimits>): JsonObject {
  checkInput(bytes, limits);
  refuseEmpty(bytes);
  refuseOtherFormats(bytes, "Spine JSON");
  const fromDragonBones = "In DragonBones, export with the type Spine, as JSON.";
  if (hasMark(bytes, 0, "DBDT")) throw notSpine("a binary DragonBones file", fromDragonBones);
  if (isBinarySkeleton(bytes)) {
    throw notSpine("a binary Spine skeleton (.skel)", "In Spine, export JSON instead of Binary.");
  }
  const json = readJson(bytes, limits);
  if (!isObject(json)) throw notSpine("JSON without an object", "Export JSON from Spine.");
  if (json.armature && !json.bones) throw notSpine("a DragonBones skeleton", fromDragonBones);
  return json;
}

/** A .skel has no signature, but after its hash comes the editor's version, behind its length. */
function isBinarySkeleton(bytes: Uint8Array): boolean {
  const head = String.fromCharCode(...bytes.subarray(0, 64));
  const version = /[2-9]\.\d\.\d+/.exec(head);
  if (!version) return false;
  const length = bytes[version.index - 1] ?? 0;
  return length > version[0].length && length < 32 && !head.slice(0, version.index).includes('":');
}

function readBone(value: unknown, names: Set<string>): Bone {
  const json = asObject(value, "a bone");
  const name = asName(json.name, "a bone's name");
  const what = `bone ${quote(name)}`;
  const parent = optionalName(json.parent, `the parent of ${what}`);
  if (parent !== undefined && !names.has(parent)) {
    throw invalidSkeleton(`${what} has parent ${quote(parent)}, which is not listed before it`);
  }
  addOnce(names, name, what);
  return {
    name,
    parent,
    x: numberIn(json, "x", 0, what),
    y: numberIn(json, "y", 0, what),
    rotation: numberIn(json, "rotation", 0, what),
    scaleX: numberIn(json, "scaleX", 1, what),
    scaleY: numberIn(json, "scaleY", 1, what),
  };
}

function readSlot(value: unknown, names: Set<string>, bones: ReadonlySet<string>): Slot {
  const json = asObject(value, "a slot");
  const name = asName(json.name, "a slot's name");
  const what = `slot ${quote(name)}`;
  const bone = asName(json.bone, `the bone of ${what}`);
  if (!bones.has(bone))
    throw invalidSkeleton(`${what} is on bone ${quote(bone)}, which is missing`);
  addOnce(names, name, what);
  return { name, bone, attachment: optionalName(json.attachment, `the attachment of ${what}`) };
}

function addOnce(names: Set<string>, name: string, what: string): void {
  if (names.has(name)) throw invalidSkeleton(`${what} is listed twice`);
  names.add(name);
}

function notSpine(what: string, wayOut: string): FormatError {
  return new FormatError("WRONG_FORMAT", `this is ${what}, not Spine JSON. ${wayOut}`);
}
