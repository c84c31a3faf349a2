import type { Room } from "@rask/server";
import type { Game } from "../game.ts";
import { tidyName } from "../text.ts";

const NAMES = "Aspen Birch Cedar Clover Ember Fern Hazel Juniper Maple Moss Rowan Sorrel".split(
  " ",
);

/** The wanted name, with a number if another fox has it. Without a wish, one that is free. */
export function freeName(room: Room<Game>, wanted: string, forId?: number): string {
  const others = [...room.entities.fox.values()].filter(({ id }) => id !== forId);
  const isFree = (name: string): boolean =>
    others.every((fox) => lookOf(fox.name) !== lookOf(name));
  const unused = NAMES.filter(isFree);
  let name = tidyName(wanted) || unused[Math.floor(Math.random() * unused.length)]!;
  for (let number = 2; !isFree(name); number++) name = `${tidyName(wanted, 2)} ${number}`;
  return name;
}

function lookOf(name: string): string {
  return name
    .normalize("NFKC")
    .replace(/\p{DI}/gu, "")
    .toLowerCase();
}
