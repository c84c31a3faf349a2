import type { AnimationClip, Atlas, Skeleton, Skin } from "@rask/resource-formats";
import { type Context, type Piece, pieceOf } from "./pieces.ts";
import { type Moment, poseOf } from "./pose.ts";

/** Any character is scaled to fit this box. */
export const CHARACTER_HEIGHT = 92;
const MAX_WIDTH = 120;

export interface Action {
  readonly walking: boolean;
  readonly dazed: boolean;
  /** A clock for the looping animations. */
  readonly seconds: number;
  readonly secondsSinceThrow: number;
}

interface Placed {
  readonly piece: Piece;
  readonly bone: DOMMatrix;
  readonly all: readonly DOMMatrix[];
}

/** A Spine character, whose animations are chosen by their names. */
export class Character {
  readonly #skeleton: Skeleton;
  /** Each look has the default skin's pieces and one other skin's, by slot and name. */
  readonly #looks: ReadonlyMap<string, Piece | undefined>[];
  readonly #clips: Record<"idle" | "walk" | "dazed" | "throw", AnimationClip | undefined>;
  readonly #scale: number;
  readonly #feet: DOMPoint;

  constructor(skeleton: Skeleton, atlas: Atlas, pages: ReadonlyMap<string, ImageBitmap>) {
    const piecesOf = (skin: Skin): [string, Piece | undefined][] =>
      skin.attachments.map((each) => [`${each.slot}\n${each.name}`, pieceOf(each, atlas, pages)]);
    const common = skeleton.skins.filter(({ name }) => name === "default").flatMap(piecesOf);
    const others = skeleton.skins.filter(({ name }) => name !== "default").map(piecesOf);
    const clip = (pattern: RegExp): AnimationClip | undefined =>
      skeleton.animations.find(({ name }) => pattern.test(name));

    this.#skeleton = skeleton;
    this.#looks = (others.length > 0 ? others : [[]]).map((own) => new Map([...common, ...own]));
    this.#clips = {
      idle: clip(/idle|stand/i),
      walk: clip(/walk/i) ?? clip(/run|move/i),
      dazed: clip(/dazed|hurt/i),
      throw: clip(/throw/i),
    };

    const points = this.#place(0, looping(this.#clips.idle, 0)).flatMap(({ piece, bone, all }) =>
      piece.outline(bone, all),
    );
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys)];
    const height = Math.max(...ys) - bottom;
    if (!(height > 0)) throw new Error("It shows no image while it stands.");
    this.#scale = Math.min(CHARACTER_HEIGHT / height, MAX_WIDTH / (right - left));
    this.#feet = new DOMPoint(left < 0 && right > 0 ? 0 : (left + right) / 2, bottom);
  }

  /** Draws it facing right, with its feet at the origin. */
  draw(context: Context, look: number, action: Action): void {
    const clips = this.#clips;
    const main = action.dazed ? clips.dazed : action.walking ? clips.walk : undefined;
    const moments = looping(main ?? clips.idle, action.seconds);
    if (clips.throw && action.secondsSinceThrow < clips.throw.durationSeconds) {
      moments.push({ clip: clips.throw, seconds: action.secondsSinceThrow });
    }
    context.save();
    context.scale(this.#scale, -this.#scale);
    context.translate(-this.#feet.x, -this.#feet.y);
    for (const { piece, bone, all } of this.#place(look, moments)) piece.draw(context, bone, all);
    context.restore();
  }

  #place(look: number, moments: readonly Moment[]): Placed[] {
    const { bones, shown } = poseOf(this.#skeleton, moments);
    const pieces = this.#looks[look % this.#looks.length]!;
    const all = [...bones.values()];
    return this.#skeleton.slots.flatMap(({ name, bone }) => {
      const piece = pieces.get(`${name}\n${shown.get(name)}`);
      return piece ? [{ piece, bone: bones.get(bone)!, all }] : [];
    });
  }
}

function looping(clip: AnimationClip | undefined, seconds: number): Moment[] {
  return clip ? [{ clip, seconds: seconds % clip.durationSeconds || 0 }] : [];
}
