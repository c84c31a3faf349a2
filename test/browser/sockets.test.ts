import { expect, test } from "vitest";
import { png } from "../../packages/resource-formats/test/fixtures.ts";
import { counted, game, upTo } from "../network/support.ts";
import { serve } from "../support/real-game.ts";
import { openPage } from "./page.ts";

test("a page that is reloaded in a full room gets its seat back, and misses no event", async (context) => {
  const page = await openPage(context);
  const { url, server } = await serve(context, { game, roomCapacity: 1 });
  const enter = () =>
    page.evaluate(
      async ([url, game]) => {
        const client = await rask.connect(url, {
          game,
          room: "solo",
          resumeToken: sessionStorage.seat,
        });
        addEventListener("pagehide", () => (sessionStorage.seat = client.resumeToken));
        client.onEvent(
          "count",
          ({ n }) => (sessionStorage.heard = `${sessionStorage.heard ?? ""}${n},`),
        );
        client.send("count", { n: client.id });
        return client.id;
      },
      [url, game],
    );
  const id = await enter();
  const room = server.rooms.get("solo");
  let sent = 0;
  const stop = room.on("tick", () => room.broadcast("count", { n: sent++ }));
  await page.waitForFunction(() => sessionStorage.heard);
  await page.reload();
  const heard = counted(room);
  expect(await enter()).toBe(id);
  await expect.poll(() => heard).toEqual([id]);
  stop();
  await expect.poll(() => page.evaluate(() => sessionStorage.heard)).toBe(`${upTo(sent)},`);
});

test("a small message does not overtake the large one before it", async (context) => {
  const page = await openPage(context);
  const onRoom = (room) => room.on("join", (player) => player.setState({ x: 1, y: 2, status: 3 }));
  const { url, server } = await serve(context, { onRoom });
  server.resources.set("big.png", Buffer.concat([png(), Buffer.alloc(8_000_000)]));
  const order = await page.evaluate(async (url) => {
    await rask.connect(url, { load: [] });
    const client = await rask.connect(url, { protocol: "plain" });
    const order = [];
    client.on("resource", ({ data }) => order.push(data.length));
    await new Promise((resolve) => client.on("playerState", resolve));
    return order;
  }, url);
  expect(order).toEqual([png().length + 8_000_000]);
});

test("a page can read why it is refused", async (context) => {
  const page = await openPage(context);
  const servers = [
    await serve(context, { origins: ["https://game.example"] }),
    await serve(context, { origins: [page.url()], authenticate: () => false }),
  ];
  const codeOf = (url) => rask.connect(url).catch(({ code }) => code);
  expect(await page.evaluate(codeOf, servers[0].url)).toBe("ORIGIN_REFUSED");
  expect(await page.evaluate(codeOf, servers[1].url)).toBe("UNAUTHORIZED");
  const closeCodeOf = (url) =>
    new Promise((resolve) => (new WebSocket(url, "rask.2").onclose = ({ code }) => resolve(code)));
  expect(await page.evaluate(closeCodeOf, servers[1].url)).toBe(4010);
});
