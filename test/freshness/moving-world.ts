// A world whose entities all jump in every tick, and the age of what a client holds of it.
import { createRandom } from "@rask/netsim";
import { defineGame, field } from "@rask/server";
import { virtualGame } from "../support/virtual-game.ts";

export const game = defineGame({
  entities: { point: { x: field.float32(), y: field.float32(), setAtMs: field.uint(20) } },
});

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];

export async function movingWorld(entities, options = {}, seed = 1) {
  const random = createRandom(seed);
  const world = { isMoving: true };
  function onRoom(room) {
    const jump = () => ({ x: random(), y: random(), setAtMs: test.clock.now() });
    const points = Array.from({ length: entities }, () => room.spawn("point", jump()));
    room.on("tick", () => world.isMoving && points.forEach((one) => Object.assign(one, jump())));
  }
  const test = await virtualGame({ game, onRoom, ...options }, seed);

  /** Every 10 ms, the age of the client's oldest entity. One that is missing dates from the call. */
  async function agesOf(client, durationMs) {
    const startMs = test.clock.now();
    const ages = [];
    while (test.clock.now() < startMs + durationMs) {
      await test.advance(10);
      let oldest = client.entities.point.size < entities ? startMs : Infinity;
      for (const { setAtMs } of client.entities.point.values()) oldest = Math.min(oldest, setAtMs);
      ages.push(test.clock.now() - oldest);
    }
    return ages;
  }
  return { ...test, world, agesOf };
}
