import { defineGame, field } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { expect, test, vi } from "vitest";
import { webrtc } from "../../packages/webrtc/src/browser.ts";

const game = defineGame({ params: { name: field.string({ maxBytes: 8 }) } });
const state = { x: 0, y: 0, status: 0 };

async function warningsOf(use) {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const test = await createTestServer({ game });
  await use(test);
  await test.close();
  return warn.mock.calls.flat();
}

test.for([
  ['connect has no option "rooom"', (test) => test.connect({ rooom: "r" })],
  ['params has no option "nmae"', (test) => test.connect({ params: { nmae: "Ann" } })],
  ['listRooms has no option "macth"', (test) => test.listRooms({ macth: {} })],
  ['webrtc has no option "iceServer"', () => webrtc({ iceServer: [] })],
  [
    'setState has no option "teleported"',
    async (test) => {
      const client = await test.connect();
      for (let frame = 0; frame < 3; frame++) client.setState(state, { teleported: true });
    },
  ],
])("one warning says that %s", async ([text, use]) => {
  expect(await warningsOf(use)).toEqual([expect.stringContaining(text)]);
});

test("options that exist give no warning", async () => {
  const warnings = await warningsOf(async (test) => {
    const shared = { token: "t", match: {}, timeoutMs: 1000 };
    await test.listRooms(shared);
    const client = await test.connect({
      ...shared,
      room: "r",
      params: { name: "Ann" },
      resumeToken: undefined,
      reconnect: true,
      load: [],
      cache: false,
      maxResourceBytes: 1,
      protocol: "native",
    });
    client.setState(state, { teleport: true });
    webrtc({ iceServers: [] });
  });
  expect(warnings).toEqual([]);
});
