// What fuzzing has found, kept as cases of their own.
import { CATALOG, WELCOME } from "@rask/connection/internal-client";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { closeOf, coded, rewriting } from "./support.ts";

test.for([{ tickRate: 0 }, { tickRate: 2 ** 31 }, { sendRate: 0 }, { silenceMs: 0 }])(
  "a WELCOME with %j is refused",
  async (fields) => {
    const { join } = await virtualGame();
    const lying = rewriting(WELCOME, (welcome) => ({ ...welcome, ...fields }));
    const joined = join({ codec: lying }).then(() => "joined");
    await expect(joined).rejects.toEqual(coded("BAD_MESSAGE", "WELCOME"));
  },
);

test("a piece that is longer than its resource is refused as such", async () => {
  const { join, resources, advance } = await virtualGame();
  resources.set("level.bin", new Uint8Array(100));
  const lying = rewriting(CATALOG, (part) => ({
    ...part,
    entries: part.entries.map((entry) => ({ ...entry, size: 50 })),
  }));
  const { client } = await join({ codec: lying });
  const closed = closeOf(client);
  await expect.poll(() => advance(100).then(() => client.status)).toBe("closed");
  expect(await closed).toEqual(coded("BAD_MESSAGE", "piece"));
});
