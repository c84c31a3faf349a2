// Limits that follow when one of them is raised or lowered.
import { WELCOME } from "@rask/connection/internal-client";
import { defineGame, field } from "@rask/replication";
import { expect, test } from "vitest";
import { virtualGame } from "../support/virtual-game.ts";
import { coded, rewriting } from "./support.ts";

const data = field.bytes({ maxBytes: 2 ** 21 });
const game = defineGame({ events: { map: { data }, voice: { data } }, unreliable: ["voice"] });
const sized = (length) => ({ data: new Uint8Array(length).fill(length) });

function lengthsAt(end, name = "map") {
  const lengths = [];
  end.onEvent(name, ({ data }) => lengths.push(data.length));
  return lengths;
}

test.for(["websocket", "datagram"])(
  "an event of 263,000 bytes goes both ways on a %s, through a cut",
  async (lane) => {
    const { join, until, advance, cut } = await virtualGame({
      game,
      limits: { maxMessageBytes: 512 * 1024 },
    });
    const { client, room, player } = await join({
      lane: lane === "datagram" && { delayMs: 10, loss: 0.1 },
    });
    await until(() => client.lane === lane);
    const heard = [lengthsAt(room), lengthsAt(client)];
    const lengths = [1, 263_000, 2];
    for (const length of lengths)
      for (const end of [client, player]) end.send("map", sized(length));
    await advance(300);
    cut(client);
    await until(() => heard.flat().length === 6);
    expect(heard).toEqual([lengths, lengths]);
  },
);

test("the backlog grows with maxMessageBytes", async () => {
  const limits = { maxMessageBytes: 2 ** 20, maxSendBytesPerSecond: 2 ** 22 };
  const { join, until } = await virtualGame({ game, limits });
  const { client, player } = await join();
  const heard = lengthsAt(client);
  for (const length of [1, 1_000_000, 2]) player.send("map", sized(length));
  await until(() => heard.length === 3 || client.status === "closed");
  expect(heard).toEqual([1, 1_000_000, 2]);
});

test("a server that cannot take an event over 256 KiB is not sent one", async () => {
  const { join } = await virtualGame({ game, limits: { maxMessageBytes: 512 * 1024 } });
  const released = rewriting(WELCOME, (welcome) => ({ ...welcome, capabilities: new Map() }));
  const { client } = await join({ codec: released });
  expect(() => client.send("map", sized(263_000))).toThrow(coded("EVENT_TOO_LARGE"));
});

test("a small maxBacklogBytes lets an unreliable event through while nothing waits", async () => {
  const { join, advance } = await virtualGame({ game, limits: { maxBacklogBytes: 1100 } });
  const { client, player } = await join();
  const heard = lengthsAt(client, "voice");
  player.send("voice", sized(600));
  await advance(200);
  expect(heard).toEqual([600]);
});
