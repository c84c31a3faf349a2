import { expect, test } from "vitest";
import { upTo } from "../network/support.ts";
import { FIRST_ADDRESS, runIsolated, SECOND_ADDRESS } from "../support/isolated.ts";
import { requireFirefox, requireProgram } from "../support/requirements.ts";
import { bundle } from "./page.ts";

async function expectGame(context, options) {
  const input = { bundle, host: FIRST_ADDRESS, ...options };
  const seen = await runIsolated(context, new URL("isolated-game.ts", import.meta.url), input);
  expect(seen).toMatchObject({ played: options.lanes, points: 500, file: "Hello", drops: 0 });
  expect(seen.refusals).toEqual({});
  for (const heard of [seen.heard, seen.heardByServer]) expect(heard).toEqual(upTo(heard.length));
}

const inFirefox = (context) => ({
  browser: "firefox",
  programs: { firefox: requireFirefox(context) },
  nft: requireProgram(context, "NFT", "nft"),
});

test("Firefox plays on the lane, falls back when UDP is blocked, and returns", async (context) => {
  const lanes = ["datagram", "websocket", "datagram"];
  await expectGame(context, { ...inFirefox(context), lanes });
});

test("a public address that is the machine's second one gives a lane", async (context) => {
  const options = { publicAddress: SECOND_ADDRESS, lanes: ["datagram"] };
  await expectGame(context, { ...inFirefox(context), ...options });
});

test("WebKitGTK, which has no WebRTC, plays on the WebSocket", async (context) => {
  const programs = {
    xvfb: requireProgram(context, "XVFB_RUN", "xvfb-run"),
    driver: requireProgram(context, "WEBKIT_WEBDRIVER", "WebKitWebDriver"),
  };
  await expectGame(context, { browser: "webkit", programs, lanes: ["websocket"] });
});
