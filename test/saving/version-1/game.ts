// The definition that room.save was written under. Both must stay as they are.
import { defineGame, field } from "@rask/server";

const card = field.struct({ suit: field.enum(["hearts", "spades"]), rank: field.uint(4) });

export const game = defineGame({
  state: {
    round: field.uint(8),
    log: field.array(field.string({ maxBytes: 20 }), { maxLength: 4 }),
    top: field.optional(card),
  },
  entities: {
    hero: {
      position: field.struct({
        x: field.fixed({ min: 0, max: 100, step: 0.5 }),
        y: field.float32(),
      }),
      gold: field.private(field.uint(8)),
      hand: field.groupOnly(field.map(field.uint(4), card, { maxSize: 4 })),
      badge: field.bytes({ maxBytes: 4 }),
      notes: field.json({ maxBytes: 60 }),
      target: field.ref(),
    },
    chest: { open: field.bool() },
  },
  events: { say: { text: field.string({ maxBytes: 20 }) } },
  requests: { bid: { args: { amount: field.uint(8) }, result: { total: field.uint(8) } } },
  input: { push: field.int(4) },
  params: { name: field.string({ maxBytes: 8 }) },
});
