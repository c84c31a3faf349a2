// What both ends must know of the map. Edit assets/arena.json in Tiled.
import map from "../assets/arena.json";

export interface Point {
  x: number;
  y: number;
}

const layer = (name: string) => map.layers.find((each) => each.name === name)!;
const walls = layer("walls").data!;

export const WIDTH = map.width * map.tilewidth;
export const HEIGHT = map.height * map.tileheight;
export const STARTS: Point[] = layer("starts").objects!.map(({ x, y }) => ({ x, y }));

const isFree = (x: number, y: number): boolean =>
  walls[Math.floor(y / map.tileheight) * map.width + Math.floor(x / map.tilewidth)] === 0;

/** Whether a square around a point is clear of walls. */
export function fits({ x, y }: Point, radius: number): boolean {
  return [-radius, radius].every((dx) => isFree(x + dx, y - radius) && isFree(x + dx, y + radius));
}
