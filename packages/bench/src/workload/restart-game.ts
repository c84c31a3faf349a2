import { defineGame, field } from "@rask/replication";

export const restartGame = defineGame({
  state: { tick: field.uint(32) },
  entities: { hero: { x: field.float32(), y: field.float32() } },
  events: { count: { n: field.uint(32) } },
});
