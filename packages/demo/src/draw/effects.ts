// Short-lived pictures that are no part of the game's state.
import { along, distance, type Point } from "../game.ts";
import type { Context } from "./pieces.ts";
import { oval, SHADOW, star, TURN } from "./shapes.ts";

/** The height at which a snowball leaves and lands. */
export const CHEST = 36;
/** A throw is decided at once, so its picture must be quick. Pixels a millisecond. */
const SNOWBALL_SPEED = 1.7;

interface Effect {
  readonly startMs: number;
  readonly durationMs: number;
  readonly layer: "ground" | "air";
  /** `share` runs from 0 to 1. */
  draw(context: Context, share: number): void;
  done?(): void;
}

export class Effects {
  readonly #running: Set<Effect> = new Set();

  draw(context: Context, layer: Effect["layer"]): void {
    for (const effect of this.#running) {
      if (effect.layer !== layer) continue;
      const share = (performance.now() - effect.startMs) / effect.durationMs;
      if (share < 1) effect.draw(context, share);
      else if (this.#running.delete(effect)) effect.done?.();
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

  /** `target` is asked in every frame, so that a hit follows a fox that runs. */
  snowball(from: Point, target: () => Point, landed: () => void): void {
    const range = distance(from, target());
    const draw = (context: Context, share: number): void => {
      const to = target();
      for (let trail = 6; trail >= 0; trail--) {
        const at = Math.max(0, share - (trail * 9) / range);
        const [x, y] = [from.x + (to.x - from.x) * at, from.y + (to.y - from.y) * at];
        const height = CHEST + Math.sin(at * Math.PI) * range * 0.08;
        context.globalAlpha = 1 - trail / 7;
        if (trail === 0) {
          oval(context, SHADOW, x, y, 8, 3);
          oval(context, "#6478c2", x, y - height, 10.5);
        }
        oval(context, "#fff", x, y - height, 8.5 - trail);
      }
    };
    this.#add("air", range / SNOWBALL_SPEED, draw, () => {
      this.#burst(target(), 11, (context, x, y, size) => {
        oval(context, "#8fa3e0", x, y - CHEST + 1.5, 7 * size);
        oval(context, "#fff", x, y - CHEST, 7 * size);
      });
      landed();
    });
  }

  #burst(
    at: Point,
    count: number,
    draw: (context: Context, x: number, y: number, size: number) => void,
  ): void {
    const reaches = Array.from({ length: count }, () => 26 + Math.random() * 26);
    this.#add("air", 480, (context, share) => {
      reaches.forEach((reach, index) => {
        const { x, y } = along(at, (index * TURN) / count, reach * (1 - (1 - share) ** 3));
        draw(context, x, y + 14 * share * share, 1 - share);
      });
    });
  }

  #add(
    layer: Effect["layer"],
    durationMs: number,
    draw: Effect["draw"],
    done?: Effect["done"],
  ): void {
    // A hidden tab draws nothing, so nothing would end there.
    if (document.hidden) return;
    this.#running.add({ startMs: performance.now(), durationMs, layer, draw, done });
  }
}
