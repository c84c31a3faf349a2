// Pages that come and go in one tab.
import { createTestServer } from "@rask/testing";
import { afterEach, expect, test, vi } from "vitest";
import { keepingSeat } from "../../packages/client/src/resume-or-connect.ts";

afterEach(() => vi.unstubAllGlobals());

/** `tab` is a tab's session storage. */
function openPage(tab, connect, options = { room: "cave" }) {
  const page = new EventTarget();
  vi.stubGlobal(
    "sessionStorage",
    tab && {
      getItem: (key) => tab.get(key) ?? null,
      setItem: (key, value) => tab.set(key, `${value}`),
      removeItem: (key) => tab.delete(key),
    },
  );
  vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
  vi.stubGlobal("removeEventListener", page.removeEventListener.bind(page));
  const client = keepingSeat((_, options) => connect(options), "", options);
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
  hide();
  await first.close();
  expect((await openPage(tab, test.connect).client).room).toBe("cave");
});

test("a page that asks for another room, or has a new ticket, takes a new seat", async () => {
  const { test, tab, hide, first } = await playing();
  hide();
  expect((await openPage(new Map(tab), test.connect, { room: "hill" }).client).room).toBe("hill");
  const ticket = await test.server.rooms.get("cave").reserve();
  const page = openPage(tab, test.connect, { ticket });
  const { id } = await page.client;
  expect(id).not.toBe(first.id);

  page.hide();
  expect((await openPage(tab, test.connect, { ticket }).client).id).toBe(id);
});

test("a client that has left stores nothing, and one without storage just joins", async () => {
  const { test, tab, hide, first } = await playing();
  await first.close();
  hide();
  expect(tab.size).toBe(0);
  expect((await openPage(undefined, test.connect).client).room).toBe("cave");
});

test("another login does not get the seat, and no login is stored", async () => {
  const test = await createTestServer({ roomCapacity: 4 });
  const tab = new Map();
  const visit = async (token) => {
    const page = openPage(tab, test.connect, { room: "cave", token });
    const { id } = await page.client;
    page.hide();
    return id;
  };
  const [ann, bob] = [await visit("Ann's secret"), await visit("Bob's secret")];
  expect(bob).not.toBe(ann);
  expect(await visit("Ann's secret")).toBe(ann);
  expect(JSON.stringify([...tab])).not.toContain("secret");
});

test("a page with seats in two rooms gets both back", async () => {
  const test = await createTestServer();
  const tab = new Map();
  async function visit() {
    const [hides, ids] = [[], []];
    for (const room of ["chat", "world"]) {
      const page = openPage(tab, test.connect, { room });
      ids.push((await page.client).id);
      hides.push(page.hide);
    }
    for (const hide of hides) hide();
    return ids;
  }
  expect(await visit()).toEqual(await visit());
});
