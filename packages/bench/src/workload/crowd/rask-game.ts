import { defineGame, field } from "@rask/replication";
import { DIRECTIONS, SIDE_CM } from "./crowd.ts";

const axis = field.fixed({ min: 0, max: SIDE_CM / 100, step: 0.01 });

export const game = defineGame({
  entities: { body: { x: axis, y: axis } },
  input: { direction: field.uint(Math.log2(DIRECTIONS)) },
});
