// The state of the `nested` benchmark, as plain values. Each library's own has the same shape.
import { createRandom } from "@rask/netsim";

export interface Item {
  kind: number;
  level: number;
  stats: { damage: number; armour: number; durability: number };
}

export interface Pet {
  name: string;
  level: number;
}

export interface Hero {
  bag: Item[];
  skills: Map<string, number>;
  pet: Pet | null | undefined;
}

export interface Contents {
  readonly board: number[];
  readonly chat: string[];
  readonly heroes: Hero[];
}

export interface Size {
  readonly cells?: number;
  readonly lines?: number;
  readonly heroes?: number;
}

/** Returns a whole number below the bound. */
export type Dice = (bound: number) => number;

export const LINE_BYTES = 32;
export const BAG_SIZE = 20;
export const SKILLS = ["fire", "frost", "heal", "stealth", "archery", "mining", "smith", "dodge"];
const PETS = ["Rex", "Whiskers", "Shadow", "Pip"];

export function diceOf(seed: number): Dice {
  const random = createRandom(seed);
  return (bound) => Math.floor(random() * bound);
}

export function newLine(dice: Dice): string {
  return `Ann: meet me at the gate, ${100 + dice(900)}/${10 + dice(90)}`;
}

export function newItem(dice: Dice): Item {
  const stats = { damage: dice(256), armour: dice(256), durability: dice(1000) };
  return { kind: dice(50), level: dice(100), stats };
}

export function newPet(dice: Dice): Pet {
  return { name: PETS[dice(PETS.length)]!, level: dice(100) };
}

export function newContents({ cells = 0, lines = 0, heroes = 0 }: Size): Contents {
  const dice = diceOf(1);
  return {
    board: Array.from({ length: cells }, () => dice(256)),
    chat: Array.from({ length: lines }, () => newLine(dice)),
    heroes: Array.from({ length: heroes }, () => ({
      bag: Array.from({ length: BAG_SIZE }, () => newItem(dice)),
      skills: new Map(SKILLS.filter(() => dice(3)).map((name) => [name, dice(100)])),
      pet: dice(2) ? newPet(dice) : null,
    })),
  };
}

/** Throws unless they are equal. The order of a map's keys is left to the library. */
export function checkEqual(who: string, held: Contents, wanted: Contents): void {
  if (textOf(held) !== textOf(wanted)) throw new Error(`${who} holds wrong state.`);
}

function textOf({ board, chat, heroes }: Contents): string {
  const rows = heroes.map(({ bag, skills, pet }) => [
    [...bag].map(({ kind, level, stats: s }) => [kind, level, s.damage, s.armour, s.durability]),
    [...skills].sort(),
    pet ? [pet.name, pet.level] : null,
  ]);
  return JSON.stringify([[...board], [...chat], rows]);
}
