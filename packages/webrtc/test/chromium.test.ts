import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { launchChromium } from "../../../test/support/chromium.ts";
import { openEnd, startRelayedServer, startServer } from "./lanes.ts";

async function bundle() {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL("../src/browser.ts", import.meta.url))],
    bundle: true,
    minify: true,
    write: false,
    globalName: "rask",
  });
  return outputFiles[0].text;
}

/** Opens a lane from a page on `hostname` to the server. */
async function joinFromPage(context, server, hostname = "127.0.0.1") {
  const html = `<script>${await bundle()}</script>`;
  const http = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(html),
  );
  await once(http.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => void http.close());
  const page = await (await launchChromium(context)).newPage();
  await page.goto(`http://${hostname}:${http.address().port}`);

  const far = openEnd(server, (text) => page.evaluate((text) => near.lane.signal(text), text));
  await page.exposeFunction("signal", (text) => far.lane.signal(text));
  await page.evaluate(() => {
    window.near = { packets: [], ready: 0, closed: 0 };
    near.lane = rask.webrtc().open({
      signal,
      ready: () => near.ready++,
      receive: (packet) => near.packets.push([...packet]),
      closed: () => near.closed++,
    });
  });
  const read = (key) => page.evaluate((key) => near[key], key);
  await expect.poll(async () => [await read("ready"), far.ready]).toEqual([1, 1]);
  return { page, far, read };
}

test("the browser entry bundles without anything of Node", async () => {
  expect(await bundle()).not.toMatch(/\bBuffer\b|node:|node-datachannel|require\(/);
});

test.for(["127.0.0.1", "localhost"])(
  "a page on %s exchanges packets",
  async (hostname, context) => {
    const { page, far, read } = await joinFromPage(context, startServer(), hostname);
    far.lane.send(new Uint8Array(1100).fill(9));
    await page.evaluate(() => {
      const buffer = new Uint8Array(1200);
      for (const byte of [1, 2, 3, 4]) near.lane.send(buffer.fill(byte).subarray(3, 1103));
    });
    await expect.poll(() => read("packets")).toEqual([Array(1100).fill(9)]);
    await expect
      .poll(() => far.packets.toSorted())
      .toEqual([1, 2, 3, 4].map((byte) => Array(1100).fill(byte)));
    far.lane.close();
    await expect.poll(() => read("closed")).toBe(1);
  },
);

test("a page drops what it sends into a block, and goes on afterwards", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  const { page, far } = await joinFromPage(context, server);
  relay.block();
  await page.evaluate(async () => {
    for (let tick = 0; tick < 50; tick++) {
      for (let count = 0; count < 10; count++) near.lane.send(new Uint8Array(1100));
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
  await expect.poll(() => relay.dropped["to-server"]).toBeGreaterThan(1);
  relay.unblock();
  await expect
    .poll(async () => (await page.evaluate(() => near.lane.send(Uint8Array.of(1))), far.packets))
    .toContainEqual([1]);
  expect(far.packets.filter((packet) => packet.length > 1).length).toBeLessThanOrEqual(16);
  await page.evaluate(() => near.lane.close());
  await expect.poll(() => far.closed).toBe(1);
});
