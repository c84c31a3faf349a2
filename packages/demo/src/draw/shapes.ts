import type { Context } from "./pieces.ts";

export const TURN = 2 * Math.PI;
export const INK = "#1b2148";
export const SHADOW = "#32408c3d";

export function oval(
  context: Context,
  color: string,
  x: number,
  y: number,
  radiusX: number,
  radiusY: number = radiusX,
): void {
  context.fillStyle = color;
  context.beginPath();
  context.ellipse(x, y, radiusX, radiusY, 0, 0, TURN);
  context.fill();
}

/** Light that fades to nothing at its rim. `color` is `#rrggbbaa`. */
export function glow(context: Context, color: string, x: number, y: number, radius: number): void {
  const gradient = context.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, color);
  gradient.addColorStop(1, `${color.slice(0, 7)}00`);
  context.fillStyle = gradient;
  context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

export function star(context: Context, color: string, x: number, y: number, radius: number): void {
  context.fillStyle = color;
  context.beginPath();
  for (let corner = 0; corner < 10; corner++) {
    const [angle, length] = [(corner * TURN) / 10, corner % 2 ? radius / 2 : radius];
    context.lineTo(x + Math.sin(angle) * length, y - Math.cos(angle) * length);
  }
  context.fill();
}
