import type { ReceivedEntity } from "@rask/client";
import { along, COLORS, distance, FACING_LEFT, HEIGHT, WALKING, WIDTH } from "../game.ts";
import type { Game, Point } from "../game.ts";
import { MARGIN, paintBackdrop, type Scenery } from "./backdrop.ts";
import { type Character, CHARACTER_HEIGHT } from "./character.ts";
import { CHEST, Effects } from "./effects.ts";
import { type Box, Labels, overlap } from "./labels.ts";
import type { Context } from "./pieces.ts";
import { glow, INK, oval, SHADOW, star, TURN } from "./shapes.ts";

export type Fox = ReceivedEntity<Game, "fox">;
export type Snowball = ReceivedEntity<Game, "snowball">;

/** All that one frame shows. */
export interface Frame {
  readonly foxes: readonly Fox[];
  readonly snowballs: readonly Snowball[];
  readonly coins: readonly ReceivedEntity<Game, "coin">[];
  readonly own: Fox | undefined;
  /** The player's fox as the server last told of it. */
  readonly ghost: Fox | undefined;
  /** The ids of the foxes whose players have lost their connection. */
  readonly away: readonly number[];
}

/** What the picture remembers of a fox. */
interface Actor {
  lastPrint: Point;
  prints: number;
  threwAtMs: number;
  speech?: { text: string; untilMs: number };
}

/** Below this the camera follows the player instead of showing the whole field. */
const MIN_ZOOM = 0.72;
const SPEECH_MS = 4000;
const FOX_HALF_WIDTH = 36;

export class Scene {
  readonly effects: Effects = new Effects();
  readonly #canvas: HTMLCanvasElement;
  readonly #context: Context;
  readonly #scenery: Scenery;
  readonly #character: Character | undefined;
  readonly #actors: Map<number, Actor> = new Map();
  #backdrop: { scale: number; image: HTMLCanvasElement } | undefined;

  constructor(canvas: HTMLCanvasElement, scenery: Scenery, character: Character | undefined) {
    this.#canvas = canvas;
    this.#context = canvas.getContext("2d", { alpha: false })!;
    this.#scenery = scenery;
    this.#character = character;
  }

  /** The place on the field at which a pointer aims. */
  aimedAt(pointer: Point): Point {
    const { x, y } = this.#toWindow().inverse().transformPoint({ x: pointer.x, y: pointer.y });
    return { x, y: y + CHEST };
  }

  threw(fox: Fox): void {
    this.#actorOf(fox).threwAtMs = performance.now();
  }

  said(fox: Fox, text: string): void {
    this.#actorOf(fox).speech = { text, untilMs: performance.now() + SPEECH_MS };
  }

  /** Returns the places in the window that the player must see: the own fox, and what is said. */
  draw({ foxes, snowballs, coins, own, ghost, away }: Frame): Box[] {
    const context = this.#context;
    for (const id of this.#actors.keys()) {
      if (!foxes.some((fox) => fox.id === id)) this.#actors.delete(id);
    }
    this.#lookAt(own ?? { x: WIDTH / 2, y: HEIGHT / 2 });
    this.effects.draw(context, "ground");
    for (const fox of foxes) this.#drawGround(fox, fox === own);
    if (ghost) this.#drawFox(ghost, 0.35);
    const things: (Fox | Frame["coins"][number])[] = [...coins, ...foxes];
    for (const thing of things.sort((a, b) => a.y - b.y)) {
      if ("status" in thing) this.#drawFox(thing, away.includes(thing.id) ? 0.45 : 1);
      else drawCoin(context, thing, performance.now() / 1000 + thing.id);
    }
    for (const ball of snowballs) drawSnowball(context, ball);
    this.effects.draw(context, "air");
    return this.#drawLabels(foxes, own);
  }

  /** Fits the canvas to its element, places the camera and draws the backdrop. */
  #lookAt(focus: Point): void {
    const [canvas, context] = [this.#canvas, this.#context];
    const density = Math.min(2, devicePixelRatio);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(1, Math.round(side * density)),
    ) as [number, number];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });

    const fit = Math.min(width / (WIDTH + 170), height / (HEIGHT + 230));
    const cover = Math.max(width / (WIDTH + 2 * MARGIN), height / (HEIGHT + 2 * MARGIN - 80));
    const scale = Math.max(fit, cover, MIN_ZOOM * density);
    if (this.#backdrop?.scale !== scale) {
      this.#backdrop = { scale, image: paintBackdrop(this.#scenery, scale) };
    }

    const offset = (view: number, start: number, end: number, at: number): number => {
      const slack = Math.max(0, (end - start - view / scale) / 2);
      const middle = (start + end) / 2;
      const centre = Math.max(middle - slack, Math.min(middle + slack, at));
      // On whole pixels, the backdrop is copied and not resampled.
      return Math.round(view / 2 - (centre + MARGIN) * scale);
    };
    const left = offset(width, -85, WIDTH + 85, focus.x);
    const top = offset(height, -140, HEIGHT + 90, focus.y);
    context.resetTransform();
    context.drawImage(this.#backdrop.image, left, top);
    context.setTransform(scale, 0, 0, scale, left + MARGIN * scale, top + MARGIN * scale);
    context.imageSmoothingQuality = "medium";
  }

  #drawGround(fox: Fox, isOwn: boolean): void {
    const context = this.#context;
    const actor = this.#actorOf(fox);
    if (distance(actor.lastPrint, fox) > 20) {
      actor.lastPrint = { ...fox };
      const side = actor.prints++ % 2 ? 4 : -4;
      this.effects.footprint({ x: fox.x + side, y: fox.y + side });
    }
    oval(context, SHADOW, fox.x, fox.y, 24, 8);
    if (!isOwn) return;
    context.strokeStyle = COLORS[fox.color]!;
    context.lineWidth = 3;
    context.beginPath();
    context.ellipse(fox.x, fox.y, 30, 11, 0, 0, TURN);
    context.stroke();
  }

  #drawFox(fox: Fox, opacity: number): void {
    const context = this.#context;
    const seconds = performance.now() / 1000 + fox.id;
    context.save();
    context.globalAlpha = opacity;
    context.translate(fox.x, fox.y + 4);
    if (fox.status & FACING_LEFT) context.scale(-1, 1);
    if (this.#character) {
      this.#character.draw(context, fox.color, {
        walking: (fox.status & WALKING) !== 0,
        dazed: fox.dazedTicks > 0,
        seconds,
        secondsSinceThrow: (performance.now() - this.#actorOf(fox).threwAtMs) / 1000,
      });
    } else {
      oval(context, COLORS[fox.color]!, 0, -36, 24, 34);
      for (const x of [2, 14]) oval(context, INK, x, -48, 3, 4.5);
    }
    for (let index = 0; fox.dazedTicks > 0 && index < 3; index++) {
      const angle = seconds * 7 + (index * TURN) / 3;
      star(context, "#ffc52e", 28 * Math.cos(angle), 7 * Math.sin(angle) - 80, 7);
    }
    context.restore();
  }

  #drawLabels(foxes: readonly Fox[], own: Fox | undefined): Box[] {
    const toWindow = this.#toWindow();
    const view = transformed(this.#canvas.getBoundingClientRect(), toWindow.inverse());
    const labels = new Labels(this.#context, view, Math.max(1, 1 / toWindow.a));
    // The own name lies on top, and the own bubble has first choice of a place.
    const named = foxes
      .toSorted((a, b) => +(a === own) - +(b === own))
      .map((fox) => {
        const at = { x: fox.x, y: fox.y - CHARACTER_HEIGHT };
        const name = labels.name(
          fox.name,
          at,
          fox === own ? [INK, COLORS[fox.color]!] : ["#fff", `${INK}c8`],
        );
        const body = {
          left: fox.x - FOX_HALF_WIDTH,
          top: name.top,
          right: fox.x + FOX_HALF_WIDTH,
          bottom: fox.y + 12,
        };
        return { fox, name, body };
      });
    const places = named.flatMap(({ fox, name, body }) => (fox === own ? [name, body] : []));
    for (const { fox, body } of named.toReversed()) {
      const { speech } = this.#actorOf(fox);
      if (!speech || performance.now() > speech.untilMs || !overlap(body, view)) continue;
      const bubble = labels.bubble(speech.text, body, places);
      if (bubble) places.push(bubble);
    }
    return places.map((place) => transformed(place, toWindow));
  }

  /** From the field, as it was last drawn. */
  #toWindow(): DOMMatrix {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    const onCanvas = new DOMMatrix().translate(left, top).scale(width / this.#canvas.width);
    return onCanvas.multiply(this.#context.getTransform());
  }

  #actorOf(fox: Fox): Actor {
    const actor = this.#actors.get(fox.id) ?? {
      lastPrint: { ...fox },
      prints: 0,
      threwAtMs: -Infinity,
    };
    this.#actors.set(fox.id, actor);
    return actor;
  }
}

function transformed({ left, top, right, bottom }: Box, { a, d, e, f }: DOMMatrix): Box {
  return { left: a * left + e, top: d * top + f, right: a * right + e, bottom: d * bottom + f };
}

function drawCoin(context: Context, { x, y }: Point, seconds: number): void {
  const top = y - 19 - 3 * Math.sin(seconds * 3);
  const turn = Math.sin(seconds * 2.2);
  const face = 1 - 0.7 * turn * turn;
  glow(context, "#ffe08a90", x, top, 34);
  oval(context, SHADOW, x, y, 11, 4);
  context.save();
  context.translate(x, top);
  oval(context, "#b9690f", 3 * turn, 0.8, 14.5 * face, 14.5);
  context.scale(face, 1);
  oval(context, "#ffd23f", 0, 0, 13);
  oval(context, "#f5a11c", 0, 0, 9.5);
  star(context, "#fff0b0", 0, 0.4, 7.5);
  context.restore();
}

function drawSnowball(context: Context, ball: Snowball): void {
  oval(context, SHADOW, ball.x, ball.y, 8, 3);
  for (let trail = Math.min(6, 2 * ball.age); trail >= 0; trail--) {
    const { x, y } = along(ball, ball.aim, -9 * trail);
    context.globalAlpha = 1 - trail / 7;
    if (trail === 0) oval(context, "#6478c2", x, y - CHEST, 10.5);
    oval(context, "#fff", x, y - CHEST, 8.5 - trail);
  }
}
