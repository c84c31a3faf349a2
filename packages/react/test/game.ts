import { defineGame, field } from "@rask/replication";

export const game = defineGame({
  state: { round: field.uint(8), clock: field.uint(32) },
  entities: {
    hero: {
      x: field.uint(32),
      score: field.uint(8),
      skills: field.map(field.string({ maxBytes: 9 }), field.uint(8), { maxSize: 9 }),
      look: field.bytes({ maxBytes: 4 }),
    },
  },
  events: { hello: {} },
  params: { name: field.string({ maxBytes: 9 }) },
});
