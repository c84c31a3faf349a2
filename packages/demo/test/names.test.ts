import { expect, test } from "vitest";
import { virtualGame } from "../../../test/support/virtual-game.ts";
import { game } from "../src/game.ts";
import { gameOptions } from "../src/server/game-options.ts";

const listen = (client) =>
  Object.keys(game.events).forEach((name) => client.onEvent(name, () => {}));

async function visitors(...names) {
  const world = await virtualGame(gameOptions);
  const joined = [];
  for (const name of names) joined.push(await world.join({ params: { name }, listen }));
  const foxes = () => [...joined[0].room.entities.fox.values()].filter(({ owner }) => owner);
  return { ...world, joined, names: () => foxes().map(({ name }) => name) };
}

test("eight visitors without a name, or with one that cannot be seen, get eight names", async () => {
  const unseen = ["", " ", "\u200b\u200d", "\u3164", "\u2800", "\u0301", "\u202e", "\ud83e"];
  const names = (await visitors(...unseen)).names();
  expect(new Set(names).size).toBe(8);
  for (const name of names) expect(name).toMatch(/^[A-Z][a-z]+$/);
});

test("a name that is taken, or looks it, gets a number", async () => {
  const long = "🦊".repeat(9);
  const { names } = await visitors("Ann", "ann", "A\u200dnn", "Ａｎｎ", long, long);
  expect(names()).toEqual(["Ann", "ann 2", "A\u200dnn 3", "Ａｎｎ 4", long, `${"🦊".repeat(8)} 2`]);
});

test.for([
  ["Annabelle12🦊", "Annabelle12🦊"],
  ["Annabelle123🦊", "Annabelle123"],
  ["Annabelle12👩‍🚀!", "Annabelle12👩‍🚀"],
  ["\u202eAnn\n\u200b Lee", "Ann Lee"],
  ["می\u200cنا", "می\u200cنا"],
  [`A${"\u0301".repeat(15)}`, `A${"\u0301".repeat(4)}`],
])("the name %j becomes %j", async ([given, kept]) => {
  expect((await visitors(given)).names()).toEqual([kept]);
});

test("a new name follows the same rules, and what cannot be seen is neither name nor chat", async () => {
  const { joined, names, advance } = await visitors("Ann", "Bob", "Cy");
  const said = [];
  joined[0].client.onEvent("said", ({ text }) => said.push(text));
  ["ANN", "ann", "\u200b"].forEach((name, at) => joined[at].client.send("rename", { name }));
  for (const text of ["\u200b ", "a\n\u202eb"]) joined[1].client.send("say", { text });
  await advance(200);
  expect(names()).toEqual(["ANN", "ann 2", "Cy"]);
  expect(said).toEqual(["a b"]);
});
