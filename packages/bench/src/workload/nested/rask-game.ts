import { defineGame, field } from "@rask/replication";
import { BAG_SIZE, SKILLS } from "./contents.ts";

// Whole bytes, as Colyseus has them, though Rask could take fewer bits.
const [byte, name] = [field.uint(8), field.string({ maxBytes: 20 })];
const stats = field.struct({ damage: byte, armour: byte, durability: field.uint(16) });
const hero = {
  bag: field.array(field.struct({ kind: byte, level: byte, stats }), { maxLength: 2 * BAG_SIZE }),
  skills: field.map(name, byte, { maxSize: SKILLS.length }),
  pet: field.optional(field.struct({ name, level: byte })),
};

export const game = defineGame({
  state: {
    board: field.array(byte, { maxLength: 100_000 }),
    chat: field.array(field.string({ maxBytes: 200 }), { maxLength: 200 }),
  },
  entities: { hero },
});
