// Poses a skeleton from Spine JSON. Keys are joined by straight lines, and constraints are ignored.
import type { AnimationClip, Skeleton } from "@rask/resource-formats";

interface Key {
  readonly time?: number;
  readonly curve?: unknown;
  readonly name?: string | null;
  readonly x?: number;
  readonly y?: number;
  /** A rotation is `angle` up to Spine 3.8, and `value` from 4.0. */
  readonly angle?: number;
  readonly value?: number;
}

type Timelines = Partial<Record<string, readonly Key[]>>;

/** A moment of an animation. Of several, the last one that moves a part decides. */
export interface Moment {
  readonly clip: AnimationClip;
  readonly seconds: number;
}

export interface Pose {
  /** From each bone's space to the skeleton's, in the order of `skeleton.bones`. */
  readonly bones: ReadonlyMap<string, DOMMatrix>;
  /** The name of what each slot shows. */
  readonly shown: ReadonlyMap<string, string | undefined>;
}

export function poseOf(skeleton: Skeleton, moments: readonly Moment[]): Pose {
  const bones = new Map<string, DOMMatrix>();
  for (const bone of skeleton.bones) {
    const [keys, seconds] = timelinesOf(moments, "bones", bone.name);
    const pair = (kind: string, axis: "x" | "y", rest: number): number =>
      keys[kind + axis]
        ? valueAt(keys[kind + axis], seconds, (key) => key.value, rest)
        : valueAt(keys[kind], seconds, (key) => key[axis], rest);
    const turn = valueAt(keys.rotate, seconds, (key) => key.angle ?? key.value, 0, isOld(keys));
    const matrix = (bones.get(bone.parent!) ?? new DOMMatrix())
      .translate(bone.x + pair("translate", "x", 0), bone.y + pair("translate", "y", 0))
      .rotateSelf(bone.rotation + turn)
      .scaleSelf(bone.scaleX * pair("scale", "x", 1), bone.scaleY * pair("scale", "y", 1));
    bones.set(bone.name, matrix);
  }

  const shown = new Map<string, string | undefined>();
  for (const slot of skeleton.slots) {
    const [keys, seconds] = timelinesOf(moments, "slots", slot.name);
    const key = keys.attachment?.findLast(({ time = 0 }) => time <= seconds);
    shown.set(slot.name, key ? (key.name ?? undefined) : slot.attachment);
  }
  return { bones, shown };
}

function timelinesOf(
  moments: readonly Moment[],
  kind: "bones" | "slots",
  name: string,
): [Timelines, number] {
  for (const { clip, seconds } of moments.toReversed()) {
    const timelines = (clip.json[kind] as Partial<Record<string, Timelines>> | undefined)?.[name];
    if (timelines) return [timelines, seconds];
  }
  return [{}, 0];
}

/** Before 4.0, a bone turns the short way from one key to the next. */
function isOld(keys: Timelines): boolean {
  return !!keys.rotate?.some((key) => key.angle !== undefined);
}

function valueAt(
  keys: readonly Key[] = [],
  seconds: number,
  read: (key: Key) => number | undefined,
  rest: number,
  shortWay: boolean = false,
): number {
  const at = keys.findLastIndex(({ time = 0 }) => time <= seconds);
  const [from, to] = [keys[at], keys[at + 1]];
  if (!from) return rest;
  const start = read(from) ?? rest;
  if (!to || from.curve === "stepped") return start;
  let change = (read(to) ?? rest) - start;
  if (shortWay) change -= 360 * Math.round(change / 360);
  const since = from.time ?? 0;
  return start + (change * (seconds - since)) / (to.time! - since);
}
