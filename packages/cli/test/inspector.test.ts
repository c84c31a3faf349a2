import { once } from "node:events";
import { get } from "node:http";
import { fileURLToPath } from "node:url";
import { connect } from "@rask/client";
import { expect, test } from "vitest";
import { launchChromium } from "../../../test/support/chromium.ts";
import { startServe } from "../../../test/support/rask-command.ts";
import { game } from "./games/inspected.js";

const GAME = ["--game", fileURLToPath(new URL("games/inspected.js", import.meta.url))];
const MARKUP = "<img src=x onerror=alert(1)>";

async function inspected(context) {
  const rask = await startServe(context, [...GAME, "--inspector-port", 0]);
  async function join(name, room = "r") {
    const client = await connect(rask.url, { game, room, params: { name } });
    context.onTestFinished(() => client.close());
    return client;
  }
  return { url: rask.inspectorUrl, join };
}

test("rask serve has no inspector unless it is asked for one", async (context) => {
  expect((await startServe(context, GAME)).stdout).not.toContain("Inspector");
});

test("it listens on loopback, and answers no other origin or host name", async (context) => {
  const { url } = await inspected(context);
  const { host, hostname } = new URL(url);
  async function statusOf(path, headers) {
    const [response] = await once(get(url + path, { headers, agent: false }), "response");
    return response.resume().statusCode;
  }
  expect(hostname).toBe("127.0.0.1");
  for (const [path, headers, status] of [
    ["view", {}, 200],
    ["view", { origin: `http://${host}`, "sec-fetch-site": "same-origin" }, 200],
    ["view", { host: "localhost:9000" }, 200],
    ["", { "sec-fetch-site": "cross-site" }, 200],
    ["view", { "sec-fetch-site": "same-site" }, 403],
    ["view", { origin: "http://localhost:5173" }, 403],
    ["view", { origin: "null" }, 403],
    ["view", { host: "rebound.test" }, 403],
    ["", { host: "localhost.rebound.test" }, 403],
    ["rask.js", {}, 404],
  ]) {
    expect(await statusOf(path, headers), JSON.stringify(headers)).toBe(status);
  }
});

test("the costs that it shows add up to what a player receives", async (context) => {
  const { url, join } = await inspected(context);
  const client = await join("Ann");
  await client.ready();
  const view = async () => (await (await fetch(`${url}view`)).json()).room;
  const [{ tick }, bytes] = [await view(), client.stats.bytesReceived];
  await expect
    .poll(async () => (await view()).history.length, { interval: 100 })
    .toBeGreaterThan(3);

  const room = await view();
  const sumOf = (costs) => costs.reduce((sum, { bytesPerSecond }) => sum + bytesPerSecond, 0);
  const state = room.costs.find(({ name }) => name === "$state");
  expect(state.parts.map(({ name }) => name)).toEqual(["clock", "$header"]);
  expect(sumOf(state.parts)).toBeCloseTo(state.bytesPerSecond);
  // The clock takes 8 bytes in each tick, so this compares without time.
  const shownPerTick = (8 * sumOf(room.costs)) / state.parts[0].bytesPerSecond;
  const receivedPerTick = (client.stats.bytesReceived - bytes) / (room.tick - tick);
  expect(shownPerTick / receivedPerTick).toBeCloseTo(1, 0);
});

test("its page shows rooms, players, state as each sees it, and text as text", async (context) => {
  const { url, join } = await inspected(context);
  const page = await (await launchChromium(context)).newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  const textOf = (selector) => expect.poll(() => page.innerText(selector));
  await page.goto(url);
  await textOf("main").toContain("No room is open");

  const [ann, bob] = [await join(MARKUP), await join("Bob")];
  await join("Cy", "<b>other</b>");
  ann.send("wave", {});
  await textOf(".warning").toContain("wave came once");
  await textOf(".players").toContain(MARKUP);
  await textOf(".tree").toMatch(/motto "<img[^]*ace of <img[^]*ace of Bob/);
  await textOf(".costs").toContain("clock");

  await page.click("button:has-text('stone')");
  await page.click("button:has-text('200 to')");
  await textOf(".tree").toContain("weight: 249");
  await page.click("button:has-text('loop')");

  await page.selectOption("select", `${bob.id}`);
  await textOf(".tree").toContain("stone 3 of 250");
  expect((await page.innerText(".tree")).match(/ace of \S+|loop/g)).toEqual(['ace of Bob"']);

  await page.fill("input", "oth");
  await textOf("h1").toBe("<b>other</b>");
  expect([await page.locator("img").count(), faults]).toEqual([0, []]);
});
