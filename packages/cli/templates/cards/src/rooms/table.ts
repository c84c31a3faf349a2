// The rules. Follow suit if you can. The highest card of the first suit takes the trick.
// All that a game needs is in the room's state, entities and data, so it can be saved at any moment.
import { Refusal, type Room } from "@rask/server";
import { type Card, HAND_SIZE, SUITS, type Table } from "../game.ts";

const RANKS = 6;

function shuffledDeck(): Card[] {
  const deck: Card[] = [];
  for (const suit of SUITS) {
    for (let rank = 1; rank <= RANKS; rank++) {
      deck.splice(Math.floor(Math.random() * (deck.length + 1)), 0, { suit, rank });
    }
  }
  return deck;
}

export function openTable(room: Room<Table>): void {
  const { state } = room;
  const hands = room.entities.hand;
  const cardsOf = (id: number): Card[] =>
    [...hands.values()].find(({ owner }) => owner === id)!.cards;

  function after(id: number): number {
    const ids = [...state.seats.keys()];
    return ids[(ids.indexOf(id) + 1) % ids.length];
  }

  function setTurn(id: number | null, news: string): void {
    Object.assign(state, { turn: id, news });
    room.locked = id !== null;
  }

  function fillHands(): void {
    const deck: Card[] = room.data.deck;
    for (const { cards } of hands.values()) cards.push(...deck.splice(0, HAND_SIZE - cards.length));
  }

  function endTrick(): void {
    const { player } = state.trick.reduce((best, next) =>
      next.card.suit === best.card.suit && next.card.rank > best.card.rank ? next : best,
    );
    const seat = state.seats.get(player)!;
    seat.tricks++;
    fillHands();
    if (cardsOf(player).length > 0) return setTurn(player, `${seat.name} takes the trick.`);
    const seats = [...state.seats.values()];
    const most = Math.max(...seats.map(({ tricks }) => tricks));
    const winners = seats.filter(({ tricks }) => tricks === most).map(({ name }) => name);
    setTurn(null, `${winners.join(" and ")} won.`);
  }

  room.on("join", ({ id, params: { name } }) => {
    state.seats.set(id, { name, tricks: 0 });
    room.spawn("hand", { owner: id });
  });

  room.on("leave", ({ id, params: { name } }) => {
    state.seats.delete(id);
    setTurn(null, `${name} has left.`);
  });

  // A refusal undoes nothing, so each handler checks first and edits afterwards.
  room.onRequest("deal", (_, { id, params: { name } }) => {
    if (state.turn !== null) throw new Refusal("IN_GAME", "Finish this game first.");
    if (state.seats.size < 2) throw new Refusal("TOO_FEW", "Wait for a second player.");
    room.data.deck = shuffledDeck();
    state.trick = [];
    for (const seat of state.seats.values()) seat.tricks = 0;
    for (const hand of hands.values()) hand.cards = [];
    fillHands();
    setTurn(after(id), `${name} deals.`);
  });

  room.onRequest("play", ({ card }, { id }) => {
    const cards = cardsOf(id);
    const index = cards.findIndex(({ suit, rank }) => suit === card.suit && rank === card.rank);
    // A full trick stays on the table until the next begins.
    const leads = state.trick.length % state.seats.size === 0;
    const led = leads ? card.suit : state.trick[0].card.suit;
    if (state.turn !== id) throw new Refusal("NOT_YOUR_TURN", "It is not your turn.");
    if (index < 0) throw new Refusal("NO_SUCH_CARD", "You do not have that card.");
    if (card.suit !== led && cards.some(({ suit }) => suit === led)) {
      throw new Refusal("WRONG_SUIT", `Play a ${led}.`);
    }

    if (leads) state.trick = [];
    state.trick.push({ player: id, card });
    cards.splice(index, 1);
    if (state.trick.length < state.seats.size) setTurn(after(id), "");
    else endTrick();
  });
}
