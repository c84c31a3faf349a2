import { quote } from "./format-error.ts";
import {
  asName,
  asObject,
  invalidSkeleton,
  isObject,
  itemsOf,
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

/** A timeline is an array of keys, below some levels of objects or in a draw order folder. */
function lastKeyTime(animation: JsonObject, what: string): number {
  let last = 0;
  const pending: unknown[] = [animation, ...foldersOf(animation, what).map(({ keys }) => keys)];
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

/** Since Spine 4.3: each has its `slots`, and `keys` that reorder them. */
function foldersOf(animation: JsonObject, what: string): JsonObject[] {
  const folders = itemsOf(animation.drawOrderFolder, `"drawOrderFolder" of ${what}`);
  return folders.map((folder) => asObject(folder, `a draw order folder of ${what}`));
}

type Named = readonly { readonly name: string }[];

/** Throws if an animation moves a bone or slot that the skeleton lacks. */
export function checkTargets(clips: readonly AnimationClip[], bones: Named, slots: Named): void {
  for (const [kind, parts] of Object.entries({ bone: bones, slot: slots })) {
    const names = new Set(parts.map((part) => part.name));
    for (const clip of clips) {
      const what = `animation ${quote(clip.name)}`;
      const moved = Object.keys(asObject(clip.json[`${kind}s`] ?? {}, `"${kind}s" of ${what}`));
      for (const target of kind === "slot" ? moved.concat(reorderedSlots(clip, what)) : moved) {
        if (names.has(target)) continue;
        throw invalidSkeleton(`${what} moves ${kind} ${quote(target)}, which the skeleton lacks`);
      }
    }
  }
}

function reorderedSlots({ json }: AnimationClip, what: string): string[] {
  return foldersOf(json, what)
    .flatMap(({ slots }) => itemsOf(slots, `the slots of a draw order folder of ${what}`))
    .map((slot) => asName(slot, `a slot of a draw order folder of ${what}`));
}
