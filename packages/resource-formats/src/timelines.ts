import { quote } from "./format-error.ts";
import {
  asObject,
  invalidSkeleton,
  isObject,
  type JsonObject,
  membersOf,
  numberIn,
} from "./spine-values.ts";

export interface AnimationClip {
  readonly name: string;
  /** The time of its last key. */
  readonly durationSeconds: number;
  /** Its timelines as exported. Their layout depends on the Spine version. */
  readonly json: JsonObject;
}

export function readClips(animations: unknown): AnimationClip[] {
  return Array.from(membersOf(animations, '"animations"'), ([name, value]) => {
    const what = `animation ${quote(name)}`;
    const json = asObject(value, what);
    return { name, durationSeconds: lastKeyTime(json, what), json };
  });
}

/** In every version a timeline is an array of keys, below some levels of objects. */
function lastKeyTime(animation: JsonObject, what: string): number {
  let last = 0;
  const pending: unknown[] = [animation];
  while (pending.length > 0) {
    const value = pending.pop();
    if (isObject(value)) {
      for (const key of Object.keys(value)) pending.push(value[key]);
    } else if (Array.isArray(value)) {
      for (const key of value) {
        if (isObject(key)) last = Math.max(last, numberIn(key, "time", 0, what));
      }
    }
  }
  return last;
}

type Named = readonly { readonly name: string }[];

/** Throws if an animation moves a bone or slot that the skeleton lacks. */
export function checkTargets(clips: readonly AnimationClip[], bones: Named, slots: Named): void {
  for (const [kind, parts] of Object.entries({ bone: bones, slot: slots })) {
    const names = new Set(parts.map((part) => part.name));
    for (const clip of clips) {
      const what = `animation ${quote(clip.name)}`;
      for (const [target] of membersOf(clip.json[`${kind}s`], `"${kind}s" of ${what}`)) {
        if (names.has(target)) continue;
        throw invalidSkeleton(`${what} moves ${kind} ${quote(target)}, which the skeleton lacks`);
      }
    }
  }
}
