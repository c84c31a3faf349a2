// Short-lived pictures that are no part of the game's state.
import { along, type Point } from "../game.ts";
import type { Context } from "./pieces.ts";
import { oval, star, TURN } from "./shapes.ts";

/** The height at which a snowball flies. */
export const CHEST = 36;

interface Effect {
  readonly startMs: number;
  readonly durationMs: number;
  readonly layer: "ground" | "air";
  /** `share` runs from 0 to 1. */
  draw(context: Context, share: number): void;
}

export class Effects {
  readonly #running: Set<Effect> = new Set();

  draw(context: Context, layer: Effect["layer"]): void {
    for (const effect of this.#running) {
      if (effect.layer !== layer) continue;
      const share = (performance.now() - effect.startMs) / effect.durationMs;
      if (share < 1) effect.draw(context, share);
      else this.#running.delete(effect);
      context.globalAlpha = 1;
    }
  }

  footprint({ x, y }: Point): void {
    this.#add("ground", 2600, (context, share) => {
      context.globalAlpha = 1 - share;
      oval(context, "#6f84cc70", x, y, 4.5, 2.6);
    });
  }

  sparkle(at: Point): void {
    this.#burst(at, 8, (context, x, y, size) => star(context, "#ffc52e", x, y - 18, 8 * size));
  }

  splash(at: Point): void {
    this.#burst(at, 11, (context, x, y, size) => {
      oval(context, "#8fa3e0", x, y - CHEST + 1.5, 7 * size);
      oval(context, "#fff", x, y - CHEST, 7 * size);
    });
  }

  #burst(
    { x: atX, y: atY }: Point,
    count: number,
    draw: (context: Context, x: number, y: number, size: number) => void,
  ): void {
    const reaches = Array.from({ length: count }, () => 26 + Math.random() * 26);
    this.#add("air", 480, (context, share) => {
      reaches.forEach((reach, index) => {
        const { x, y } = along(
          { x: atX, y: atY },
          (index * TURN) / count,
          reach * (1 - (1 - share) ** 3),
        );
        draw(context, x, y + 14 * share * share, 1 - share);
      });
    });
  }

  #add(layer: Effect["layer"], durationMs: number, draw: Effect["draw"]): void {
    // A hidden tab draws nothing, so nothing would end there.
    if (document.hidden) return;
    this.#running.add({ startMs: performance.now(), durationMs, layer, draw });
  }
}
