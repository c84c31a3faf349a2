import { expect, test } from "vitest";
import { webrtc } from "../../packages/webrtc/src/server.ts";
import { counted, game, upTo } from "../network/support.ts";
import { serve } from "../support/real-game.ts";
import { startUdpRelay } from "../support/udp-relay.ts";
import { openPage } from "./page.ts";

/** A page and a room that send each other a state and a numbered event every tick. */
async function playThrough(context, relay) {
  const page = await openPage(context);
  const datagrams = webrtc({ host: "127.0.0.1", publicAddress: relay.address });
  context.onTestFinished(() => datagrams.close());
  relay.serverPort = datagrams.port;
  let heard;
  function onRoom(room) {
    heard = counted(room);
    room.on("tick", () => room.broadcast("count", { n: room.state.score++ }));
  }
  const { url, server } = await serve(context, { game, datagrams, onRoom });
  await page.evaluate(
    async ([url, game]) => {
      const client = await rask.connect(url, { game, datagrams: rask.webrtc() });
      const seen = { heard: [], scores: [], drops: 0, sent: 0 };
      window.look = () => ({ ...seen, lane: client.lane, copies: client.stats.copies });
      client.onEvent("count", ({ n }) => seen.heard.push(n));
      client.on("state", () => seen.scores.push(client.state.score));
      client.on("reconnecting", () => seen.drops++);
      client.on("tick", () => {
        client.setState({ x: seen.sent, y: 0, status: 0 });
        client.send("count", { n: seen.sent++ });
      });
    },
    [url, game],
  );
  const [room] = server.rooms.values();
  const [player] = room.players.values();
  const look = () => page.evaluate(() => look());

  /** Both ends are on that lane, all flows both ways, and every promise has held so far. */
  async function expectPlayOn(lane) {
    await expect
      .poll(async () => [(await look()).lane, player.lane], { timeout: 40_000, interval: 50 })
      .toEqual([lane, lane]);
    const [up, down] = [(await look()).sent + 10, room.state.score + 10];
    await expect.poll(() => Math.min(heard.length, player.state?.x)).toBeGreaterThan(up);
    await page.waitForFunction(
      (down) => Math.min(look().heard.length, look().scores.at(-1)) > down,
      down,
    );
    const seen = await look();
    expect([heard, seen.heard]).toEqual([upTo(heard.length), upTo(seen.heard.length)]);
    expect(seen.scores).toEqual(seen.scores.toSorted((a, b) => a - b));
    expect([seen.drops, server.stats().refusals]).toEqual([0, {}]);
  }
  return { expectPlayOn, copies: async () => [(await look()).copies, player.stats.copies] };
}

test("with UDP blocked from the start, the game plays on the WebSocket until it opens", async (context) => {
  const relay = await startUdpRelay(context);
  relay.block();
  const { expectPlayOn } = await playThrough(context, relay);
  await expect.poll(() => relay.dropped["to-server"]).toBeGreaterThan(0);
  await expectPlayOn("websocket");
  relay.unblock();
  await expectPlayOn("datagram");
});

test("when UDP loses packets, both ends send copies and the game stays on the lane", async (context) => {
  const relay = await startUdpRelay(context);
  const { expectPlayOn, copies } = await playThrough(context, relay);
  await expectPlayOn("datagram");
  relay.loss = 0.08;
  await expect
    .poll(async () => Math.min(...(await copies())), { timeout: 40_000 })
    .toBeGreaterThan(30);
  await expectPlayOn("datagram");
});

test.for([
  ["both ways", undefined],
  ["to the server", "to-server"],
  ["to the client", "to-client"],
])("UDP that is blocked %s in mid-game is left, and taken up again", async ([, way], context) => {
  const relay = await startUdpRelay(context);
  const { expectPlayOn } = await playThrough(context, relay);
  await expectPlayOn("datagram");
  expect(Math.min(...Object.values(relay.passed))).toBeGreaterThan(10);
  relay.block(way);
  await expectPlayOn("websocket");
  relay.unblock();
  await expectPlayOn("datagram");
});
