// A real server and real clients, on a simulated mobile network and in virtual time.
import type { Client } from "@rask/client";
import { createTestServer } from "@rask/testing";
import { expect, onTestFinished, test } from "vitest";
import { type Card, lobby, type Table, table } from "./game.ts";
import options from "./server.ts";

/** All the cards that a client has been sent. */
const cardsOf = (client: Client<Table>): Card[] =>
  [...client.entities.hand.values()].flatMap(({ cards }) => cards ?? []);

async function dealt() {
  const game = await createTestServer(options, { network: "mobile", store: true });
  onTestFinished(() => game.close());
  async function findMatch(name: string): Promise<Client<Table>> {
    const waiting = await game.connect({ game: lobby, kind: "lobby", room: "lobby" });
    const { ticket } = await waiting.request("findMatch");
    return game.connect({ game: table, ticket, params: { name } });
  }
  const [ann, bob] = await Promise.all([findMatch("Ann"), findMatch("Bob")]);
  await ann.request("deal");
  await game.until(() => bob.state.turn === bob.id && cardsOf(bob).length > 0);
  return { game, ann, bob };
}

test("each player is sent only its own cards, and must wait for its turn", async () => {
  const { ann, bob } = await dealt();
  expect([cardsOf(ann).length, cardsOf(bob).length]).toEqual([5, 5]);

  const [card] = cardsOf(ann);
  await expect(ann.request("play", { card })).rejects.toMatchObject({ reason: "NOT_YOUR_TURN" });
  await expect(bob.request("play", { card })).rejects.toMatchObject({ reason: "NO_SUCH_CARD" });
});

test("a game outlives a restart of the server, and is played to its end", async () => {
  const { game, ann, bob } = await dealt();
  await game.restart();

  while (ann.state.turn !== null) {
    const player = ann.state.turn === ann.id ? ann : bob;
    const [cards, [first]] = [cardsOf(player), player.state.trick];
    const card = cards.find(({ suit }) => suit === first?.card.suit) ?? cards[0];
    await player.request("play", { card });
    await game.advance(3000);
  }

  const [one, other] = ann.state.seats.values();
  expect(one.tricks + other.tricks).toBe(12);
  expect(ann.state.news).toMatch(/won/);
});
