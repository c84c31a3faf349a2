// Game code, which is the same for every library.
import {
  BAG_SIZE,
  type Contents,
  type Dice,
  type Item,
  newItem,
  newLine,
  newPet,
  type Pet,
  type Size,
  SKILLS,
} from "./contents.ts";

/** Turns a plain value into what a library's state takes. */
export interface Makers {
  item(item: Item): Item;
  pet(pet: Pet): Pet;
}

export interface Work {
  readonly size: Size;
  /** One tick's edits, or one pass of a rule. A rule that reads returns its sum. */
  step(contents: Contents, dice: Dice, make: Makers): unknown;
}

export const PLAIN: Makers = { item: (item) => item, pet: (pet) => pet };

function changeCell({ board }: Contents, dice: Dice): void {
  const index = dice(board.length);
  board[index] = (board[index]! + 1) & 255;
}

function editHero({ heroes }: Contents, dice: Dice, make: Makers): void {
  const hero = heroes[dice(heroes.length)]!;
  const roll = dice(100);
  if (roll < 50) {
    const { stats } = hero.bag[dice(hero.bag.length)]!;
    if (roll < 35) stats.durability = dice(1000);
    else stats.damage = dice(256);
  } else if (roll < 80) {
    // Bags stay near their first size, so that every round does the same work.
    const { bag } = hero;
    if (bag.length < BAG_SIZE - 5 + dice(12)) bag.push(make.item(newItem(dice)));
    else bag.splice(dice(bag.length), 1);
  } else if (roll < 90) {
    hero.skills.set(SKILLS[dice(SKILLS.length)]!, dice(100));
  } else if (roll < 95) {
    const name = SKILLS[dice(SKILLS.length)]!;
    if (hero.skills.has(name)) hero.skills.delete(name);
  } else if (!hero.pet) hero.pet = make.pet(newPet(dice));
  else if (roll < 98) hero.pet.level = dice(100);
  else hero.pet = null;
}

function inventory(edits: number): Work {
  return {
    size: { heroes: 100 },
    step(contents, dice, make) {
      for (let count = 0; count < edits; count++) editHero(contents, dice, make);
    },
  };
}

export const TICKS = {
  "cell and line": {
    size: { cells: 10_000, lines: 100 },
    step(contents, dice) {
      changeCell(contents, dice);
      contents.chat.push(newLine(dice));
      contents.chat.shift();
    },
  },
  "1,000 cells": { size: { cells: 1000 }, step: changeCell },
  "100,000 cells": { size: { cells: 100_000 }, step: changeCell },
  inventory: inventory(20),
  "inventory, one edit": inventory(1),
} satisfies Record<string, Work>;

export const RULES = {
  "sum cells, by index": {
    size: { cells: 10_000 },
    step({ board }) {
      let sum = 0;
      for (let index = 0, { length } = board; index < length; index++) sum += board[index]!;
      return sum;
    },
  },
  "sum cells, for-of": {
    size: { cells: 10_000 },
    step({ board }) {
      let sum = 0;
      for (const cell of board) sum += cell;
      return sum;
    },
  },
  "sum item stats": {
    size: { heroes: 100 },
    step({ heroes }) {
      let sum = 0;
      for (const { bag } of heroes) for (const { stats } of bag) sum += stats.damage + stats.armour;
      return sum;
    },
  },
  "write every cell": {
    size: { cells: 10_000 },
    step({ board }, dice) {
      const start = dice(256);
      for (let index = 0, { length } = board; index < length; index++)
        board[index] = (start + index) & 255;
    },
  },
  "write every item": {
    size: { heroes: 100 },
    step({ heroes }, dice) {
      const durability = dice(1000);
      for (const { bag } of heroes) for (const { stats } of bag) stats.durability = durability;
    },
  },
} satisfies Record<string, Work>;

export const WORKS = { ...TICKS, ...RULES };
export type WorkName = keyof typeof WORKS;
export const EDIT_SEED = 2;
