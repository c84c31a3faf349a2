// The definitions of the two kinds of room. Both ends import them.
import { defineGame, field, type ValueOf } from "@rask/client";

export const SUITS = ["♠", "♥", "♦", "♣"] as const;
export const MAX_PLAYERS = 4;
export const HAND_SIZE = 5;

const card = field.struct({ suit: field.enum(SUITS), rank: field.uint(4) });
const name = field.string({ maxBytes: 48 });
const playerId = field.uint(32);
const ticket = field.string({ maxBytes: 64 });

export const lobby = defineGame({
  requests: {
    findMatch: { result: { ticket } },
    giveUp: {},
    openTable: { args: { title: name }, result: { ticket } },
  },
});

export const table = defineGame({
  params: { name },
  state: {
    seats: field.map(playerId, field.struct({ name, tricks: field.uint(8) }), {
      maxSize: MAX_PLAYERS,
    }),
    /** Null between two games. */
    turn: field.optional(playerId),
    trick: field.array(field.struct({ player: playerId, card }), { maxLength: MAX_PLAYERS }),
    news: field.string({ maxBytes: 240 }),
  },
  entities: {
    // Only its owner is ever sent a private field.
    hand: { cards: field.private(field.array(card, { maxLength: HAND_SIZE })) },
  },
  requests: { deal: {}, play: { args: { card } } },
});

export type Card = ValueOf<typeof card>;
export type Lobby = typeof lobby;
export type Table = typeof table;
