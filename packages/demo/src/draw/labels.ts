// Names and speech bubbles, which keep a readable size and stay inside the picture.
import type { Point } from "../game.ts";
import { lettersOf } from "../text.ts";
import type { Context } from "./pieces.ts";
import { INK } from "./shapes.ts";

export type Box = Readonly<Record<"left" | "top" | "right" | "bottom", number>>;
type Colors = [text: string, background: string];

/** In pixels of the window. */
const FONT_SIZE = 12;
const LINE_HEIGHT = 15;
const PADDING = { x: 8, y: 3 };
const GAP = 4;
const BUBBLE_WIDTH = 190;

export function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** The labels of one frame. All places are on the field. */
export class Labels {
  readonly #context: Context;
  readonly #view: Box;
  readonly #pixel: number;

  /** `pixel` is the length on the field of one pixel of a label. */
  constructor(context: Context, view: Box, pixel: number) {
    this.#context = context;
    this.#view = view;
    this.#pixel = pixel;
    context.font = `600 ${FONT_SIZE * pixel}px ui-rounded, system-ui, sans-serif`;
    context.textAlign = "center";
  }

  /** A name stands on a point. It leaves the picture with its fox. */
  name(text: string, at: Point, colors: Colors): Box {
    const { left, right } = this.#view;
    const box = this.#boxOf([text], at);
    return this.#plate([text], at.x > left && at.x < right ? this.#inView(box) : box, colors);
  }

  /** A bubble goes above or below its speaker. Without a free place, the log alone has the words. */
  bubble(text: string, speaker: Box, taken: readonly Box[]): Box | undefined {
    const [context, view] = [this.#context, this.#view];
    const gap = GAP * this.#pixel;
    const lines = this.#wrap(text);
    const x = (speaker.left + speaker.right) / 2;
    const above = this.#boxOf(lines, { x, y: speaker.top - 2 * gap });
    const below = moved(above, 0, speaker.bottom + 2 * gap - above.top);
    const aside = Math.max(0, x - above.left - 4 * gap);
    const box = [above, below]
      .flatMap((row) => [0, aside, -aside].map((across) => this.#inView(moved(row, across, 0))))
      .filter(({ top, bottom }) => top >= view.top && bottom <= view.bottom)
      .find((place) => !taken.some((other) => overlap(place, other)));
    if (!box) return undefined;

    const [edge, down] = box.top < speaker.top ? [box.bottom - 1, gap] : [box.top + 1, -gap];
    const root = Math.max(box.left + 3 * gap, Math.min(box.right - 3 * gap, x));
    context.fillStyle = "#fff";
    context.fill(new Path2D(`M${root - gap} ${edge}h${2 * gap}l${-gap} ${1.8 * down}Z`));
    return this.#plate(lines, box, [INK, "#fff"]);
  }

  /** Breaks between words, and inside one that is longer than a line. */
  #wrap(text: string): string[] {
    const fits = (line: string): boolean => this.#widthOf(line) <= BUBBLE_WIDTH * this.#pixel;
    const pieces = text.split(/(?= )/).flatMap((word) => (fits(word) ? [word] : lettersOf(word)));
    const lines = [""];
    for (const piece of pieces) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece.trimStart());
    }
    return lines;
  }

  #boxOf(lines: string[], { x, y }: Point): Box {
    const half =
      Math.max(...lines.map((line) => this.#widthOf(line))) / 2 + PADDING.x * this.#pixel;
    const height = (lines.length * LINE_HEIGHT + 2 * PADDING.y) * this.#pixel;
    return { left: x - half, top: y - height, right: x + half, bottom: y };
  }

  /** Moves a box in from the sides. */
  #inView(box: Box): Box {
    const gap = GAP * this.#pixel;
    const { left, right } = this.#view;
    return moved(box, Math.max(left + gap - box.left, Math.min(0, right - gap - box.right)), 0);
  }

  #plate(lines: string[], box: Box, [color, background]: Colors): Box {
    const [context, pixel] = [this.#context, this.#pixel];
    const { left, top, right, bottom } = box;
    context.fillStyle = background;
    context.beginPath();
    context.roundRect(left, top, right - left, bottom - top, 10 * pixel);
    context.fill();
    context.fillStyle = color;
    lines.forEach((line, row) => {
      const baseline = PADDING.y + row * LINE_HEIGHT + FONT_SIZE - 0.5;
      context.fillText(line, (left + right) / 2, top + baseline * pixel);
    });
    return box;
  }

  #widthOf(line: string): number {
    return this.#context.measureText(line).width;
  }
}

function moved({ left, top, right, bottom }: Box, across: number, down: number): Box {
  return { left: left + across, top: top + down, right: right + across, bottom: bottom + down };
}
