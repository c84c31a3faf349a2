import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { tempFolder } from "../../../test/saving/support.ts";
import { FIRST_ADDRESS, runIsolated } from "../../../test/support/isolated.ts";
import { requireFirefox } from "../../../test/support/requirements.ts";
import { buildPage } from "../build.mjs";

async function inFirefox(context, options) {
  const firefox = requireFirefox(context);
  const page = await tempFolder(context);
  await buildPage(page);
  const resources = fileURLToPath(new URL("../assets", import.meta.url));
  const input = { firefox, page, resources, ...options };
  return runIsolated(context, new URL("isolated-demo.ts", import.meta.url), input);
}

test("on loopback, Firefox is told why it has no lane, and nothing listens elsewhere", async (context) => {
  const host = "127.0.0.1";
  const { note, bound } = await inFirefox(context, { host, visit: host, lane: "WebSocket" });
  expect(note).toMatch(/^Firefox refuses WebRTC to loopback.*npm start -- --host 0\.0\.0\.0/);
  expect(bound.map((address) => address.split(":")[0])).toEqual([host, host]);
});

test("the remedy that it is told gives it the lane", async (context) => {
  const options = { host: "0.0.0.0", visit: FIRST_ADDRESS, lane: "WebRTC" };
  expect((await inFirefox(context, options)).note).toMatch(/^Datagrams/);
});
