import { along, angleTo, distance, type Point } from "../game.ts";
import { byId } from "./dom.ts";

export interface Intent extends Point {
  readonly throwing: boolean;
  /** Where the player points, in the window. Without it, a throw goes to the nearest fox. */
  readonly pointer: Point | undefined;
}

const KEYS = {
  left: ["ArrowLeft", "KeyA"],
  right: ["ArrowRight", "KeyD"],
  up: ["ArrowUp", "KeyW"],
  down: ["ArrowDown", "KeyS"],
  throw: ["Space"],
};
const STICK_RADIUS = 44;
/** A touch that moves less than this is a tap. */
const TAP_RADIUS = 10;
const STILL = { x: 0, y: 0 };

/** Keyboard, mouse and touch. A finger is a stick wherever it lands, and a tap throws. */
export class Controls {
  readonly #held: Set<string> = new Set();
  /** Pressed since the last tick, so that a press shorter than a tick still counts. */
  readonly #pressed: Set<string> = new Set();
  #stick: { id: number; origin: Point; push: Point; moved: boolean } | undefined;
  #pointer: Point | undefined;

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code }) => this.#held.delete(code));
    addEventListener("blur", () => this.#held.clear());
    byId("throw").addEventListener("pointerdown", () => this.#pressed.add("Space"));

    canvas.addEventListener("pointerdown", ({ pointerType, pointerId: id, x, y }) => {
      if (pointerType === "mouse" || this.#stick) this.#pointer = { x, y };
      else this.#stick = { id, origin: { x, y }, push: STILL, moved: false };
    });
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    for (const name of ["pointerup", "pointercancel"] as const) {
      canvas.addEventListener(name, ({ pointerId }) => {
        if (pointerId !== this.#stick?.id) return;
        if (name === "pointerup" && !this.#stick.moved) this.#pointer = this.#stick.origin;
        this.#stick = undefined;
        byId("stick").hidden = true;
      });
    }
  }

  /** What the player wants in this tick. */
  take(): Intent {
    const down = (codes: string[]): number =>
      +codes.some((code) => this.#held.has(code) || this.#pressed.has(code));
    const keys = { x: down(KEYS.right) - down(KEYS.left), y: down(KEYS.down) - down(KEYS.up) };
    const pointer = this.#pointer;
    const throwing = !!pointer || !!down(KEYS.throw);
    this.#pointer = undefined;
    this.#pressed.clear();
    return { ...(this.#stick?.push ?? keys), throwing, pointer };
  }

  #keyDown(event: KeyboardEvent): void {
    const { code, key, target, isComposing, ctrlKey, metaKey, altKey } = event;
    const control = target instanceof HTMLElement && target.matches("input, button") && target;
    // In the chat and on a button, Enter has its own work to do.
    const isDone =
      key === "Escape" || (key === "Enter" && control && control.matches("#panel input"));
    if (control && isDone && !isComposing) control.blur();
    // A text field takes all keys, and another control the arrows and Space.
    const isTaken = control && (control.matches("[type=text]") || !code.startsWith("Key"));
    if (isTaken || ctrlKey || metaKey || altKey) return;
    if (!Object.values(KEYS).flat().includes(code)) return;
    event.preventDefault();
    this.#held.add(code);
    this.#pressed.add(code);
  }

  #drag(event: PointerEvent): void {
    const stick = this.#stick;
    if (event.pointerId !== stick?.id) return;
    const { origin } = stick;
    const length = distance(origin, event);
    stick.moved ||= length > TAP_RADIUS;
    if (!stick.moved) return;
    stick.push = along(STILL, angleTo(origin, event), Math.min(1, length / STICK_RADIUS));

    const knob = byId("stick");
    knob.hidden = false;
    knob.style.translate = `${origin.x}px ${origin.y}px`;
    knob.style.setProperty("--x", `${stick.push.x * STICK_RADIUS}px`);
    knob.style.setProperty("--y", `${stick.push.y * STICK_RADIUS}px`);
  }
}
