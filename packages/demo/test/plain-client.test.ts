import { fileURLToPath } from "node:url";
import { createRandom } from "@rask/netsim";
import { expect, test, vi } from "vitest";
import { join, plainClient, serve } from "../../../test/support/real-game.ts";
import { FACING_LEFT, game, WALKING } from "../src/game.ts";
import { gameOptions } from "../src/server/game-options.ts";

test("a client on bare ws gets the assets, is seen, collects a coin and sees the other move", async (context) => {
  vi.spyOn(Math, "random").mockImplementation(createRandom(1));
  const resources = fileURLToPath(new URL("../assets", import.meta.url));
  const { url } = await serve(context, { ...gameOptions, resources });
  const native = await join(context, url, { game });
  const plain = await plainClient(context, url);
  const foxes = () => [...native.entities.fox.values()];
  const plainFox = () => foxes().find((fox) => fox.name === "Plain client");
  const nativeFox = () => foxes().find((fox) => fox.owner === native.id);
  await expect
    .poll(() => new Set(plain.resources.map(({ type }) => type)))
    .toEqual(new Set([2, 3, 4]));

  plain.sendState(0, 0, FACING_LEFT);
  await expect.poll(plainFox).toMatchObject({ x: 0, y: 0, status: FACING_LEFT, score: 0 });
  const [coin] = [...native.entities.coin.values()].sort((a, b) => a.x + a.y - b.x - b.y);
  plain.sendState(coin.x, coin.y, WALKING);
  await expect.poll(() => plainFox().score).toBeGreaterThan(0);

  const { x, y } = nativeFox();
  native.sendInput({ x: -1, y: 0, throwing: false, aim: 0 });
  await expect.poll(() => plain.states.at(-1)).toEqual([x - 7.25, y, FACING_LEFT | WALKING]);
});
