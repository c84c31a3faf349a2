import { HELLO, STATE_FORMATS, WELCOME } from "@rask/connection/internal-client";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { coded, game, rewriting, wire } from "./support.ts";

const naming = (...names) => new Map([[STATE_FORMATS.name, wire.bytesOf(STATE_FORMATS, names)]]);

test("a client that offers formats and capabilities of the future is told to use v1", async () => {
  const capabilities = new Map([...naming("v9"), ["teleporter", Uint8Array.of(1, 2)]]);
  const later = rewriting(HELLO, (hello) => ({ ...hello, capabilities }));
  const { join, until } = await virtualGame({ game, codec: later });
  let told;
  const { client, room } = await join({
    codec: rewriting(WELCOME, (welcome) => ((told = welcome.capabilities), welcome)),
  });
  room.state.score = 7;
  await until(() => client.state.score === 7);
  expect(told).toEqual(naming("v1"));
});

test("a client refuses a format that it did not offer", async () => {
  const { join } = await virtualGame({ game });
  const codec = rewriting(WELCOME, (welcome) => ({ ...welcome, capabilities: naming("v9") }));
  await expect(join({ codec })).rejects.toEqual(coded("UNSUPPORTED_PROTOCOL", "format"));
});
