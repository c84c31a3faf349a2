import { defineGame, field } from "@rask/replication";

export const game = defineGame({ entities: { point: { x: field.float32(), y: field.float32() } } });
