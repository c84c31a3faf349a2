// Follows docs/turn-based.md as a reader would, and plays the result.
import { expect, test } from "vitest";
import { filesOf, readManual, runGame } from "./support/manual-game.ts";

const manual = readManual("turn-based.md");

/** Every run deals the same cards. */
const SEEDED =
  "{ let seed = 7; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647; }";

async function run(context, files) {
  const { visit, expectNoErrors } = await runGame(context, manual, files, SEEDED);
  async function open(name) {
    const page = await visit(name);
    await expect.poll(() => page.textContent("#seats")).toContain(name);
    return page;
  }
  return { open, expectNoErrors };
}

/** What a page shows. A card is such as "red 3", or "back". */
function tableIn(page) {
  return page.evaluate(() => {
    const cardsIn = (parent) =>
      Array.from(parent.querySelectorAll(".card"), (card) =>
        `${card.classList[1]} ${card.textContent}`.trim(),
      );
    const rows = [...document.querySelectorAll("li")];
    return {
      top: cardsIn(document.querySelector("#top"))[0],
      hands: rows.map(cardsIn),
      turn: rows.findIndex((row) => row.className === "turn"),
      answer: document.querySelector("#answer").textContent,
      log: document.querySelector("#log").textContent.split("\n"),
    };
  });
}

const shows = (page, table) => expect.poll(() => tableIn(page)).toMatchObject(table);
const click = (page, selector) => page.$eval(selector, (button) => button.click());
const play = (page, index) => click(page, `.card:enabled:nth-of-type(${index + 1})`);
const matches = (card, top) => card.split(" ").some((part) => top.split(" ").includes(part));
const BACKS = Array(5).fill("back");

test("two players are refused what the rules forbid, and play a round to its end", async (context) => {
  const { open, expectNoErrors } = await run(context, filesOf(manual));
  const ann = await open("Ann");
  await click(ann, "#deal");
  await shows(ann, { answer: "Wait for a second player." });
  const bob = await open("Bob");
  await click(ann, "#deal");
  await shows(ann, { turn: 1, hands: [expect.not.arrayContaining(["back"]), BACKS] });
  await shows(bob, { turn: 1, hands: [BACKS, expect.not.arrayContaining(["back"])] });

  await play(ann, 0);
  await shows(ann, { answer: "It is Bob's turn." });
  const { top, hands } = await tableIn(bob);
  await play(
    bob,
    hands[1].findIndex((card) => !matches(card, top)),
  );
  await shows(bob, { answer: `Play a ${top.replace(" ", " card or any ")}.`, top, hands });

  await click(bob, "#draw");
  await shows(bob, { answer: expect.stringContaining("You drew") });
  const drawn = await tableIn(bob);
  expect(drawn.answer).toBe(`You drew ${drawn.hands[1][5]}.`);

  for (let turn = 0; turn >= 0;) {
    const page = [ann, bob][turn];
    await shows(page, { turn });
    const { top, hands } = await tableIn(page);
    const index = hands[turn].findIndex((card) => matches(card, top));
    await (index < 0 ? click(page, "#draw") : play(page, index));
    turn = index >= 0 && hands[turn].length === 1 ? -1 : 1 - turn;
  }
  await shows(ann, { turn: -1, log: expect.arrayContaining([expect.stringMatching(/wins!$/)]) });
  await shows(bob, { turn: -1, log: (await tableIn(ann)).log });
  expect(await bob.textContent("#seats")).toContain("wins: 1");
  expectNoErrors();
});

test("partners see each other's cards, and the other team does not", async (context) => {
  const { open, expectNoErrors } = await run(context, filesOf(manual, manual));
  const [ann, bob, cy] = [await open("Ann"), await open("Bob"), await open("Cy")];
  await click(ann, "#deal");
  const faces = Array(5).fill(expect.stringMatching(/^\w+ \d$/));
  await shows(ann, { hands: [faces, BACKS, faces] });
  await shows(cy, { hands: (await tableIn(ann)).hands });
  await shows(bob, { hands: [BACKS, faces, BACKS] });
  expectNoErrors();
});
