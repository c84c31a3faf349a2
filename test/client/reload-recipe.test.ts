// Runs the recipe of the client's README, as it stands there, in pages that come and go.
import { readFileSync } from "node:fs";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";

const readme = readFileSync(new URL("../../packages/client/README.md", import.meta.url), "utf8");
const [, recipe] = /## Keeping a seat across a reload.*?from "@rask\/client";(.*?)```/s.exec(
  readme,
);
const AsyncFunction = (async () => {}).constructor;
const names = ["connect", "url", "options", "sessionStorage", "addEventListener"];
const run = new AsyncFunction(...names, `${recipe} return client;`);

/** `tab` is a tab's session storage. */
function openPage(tab, connect) {
  const page = new EventTarget();
  const storage = {
    getItem: (key) => tab.get(key) ?? null,
    setItem: (key, value) => tab.set(key, `${value}`),
    removeItem: (key) => tab.delete(key),
  };
  const listen = page.addEventListener.bind(page);
  const client = run((_, options) => connect(options), "", { room: "cave" }, storage, listen);
  return { client, hide: () => page.dispatchEvent(new Event("pagehide")) };
}

async function playing() {
  const test = await createTestServer({ roomCapacity: 4 });
  const tab = new Map();
  const page = openPage(tab, test.connect);
  return { test, tab, hide: page.hide, first: await page.client };
}

test("the seat outlasts reloads while connecting, and a server that does not answer", async () => {
  const { test, tab, hide, first } = await playing();
  hide();
  const never = new Promise(() => {});
  openPage(tab, () => never).hide();
  // Here the server has answered, but the page went before it heard.
  let answered;
  openPage(tab, (options) => (answered = test.connect(options)).then(() => never)).hide();
  await answered;
  const failed = openPage(tab, () => Promise.reject({ code: "UNREACHABLE" }));
  await expect(failed.client).rejects.toEqual({ code: "UNREACHABLE" });
  failed.hide();

  expect((await openPage(tab, test.connect).client).id).toBe(first.id);
});

test("a duplicate of a reloaded tab is a new player", async () => {
  const { test, tab, hide } = await playing();
  hide();
  const reloaded = await openPage(tab, test.connect).client;
  const duplicate = await openPage(new Map(tab), test.connect).client;
  expect(duplicate.id).not.toBe(reloaded.id);
});

test("when the seat is gone, the page joins anew with the same options", async () => {
  const { test, tab, hide, first } = await playing();
  await first.close();
  hide();
  expect((await openPage(tab, test.connect).client).room).toBe("cave");
});
