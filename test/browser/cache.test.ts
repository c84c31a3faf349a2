import { createHash, randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { serve } from "../support/real-game.ts";
import { INSECURE_HOST, openPage } from "./page.ts";

const BYTES = 500_000;
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** Returns a function that loads the page anew, and tells whether the resource was downloaded. */
async function visitor(context, host) {
  const page = await openPage(context, host);
  const { url, server } = await serve(context);
  const { data } = server.resources.set("level.bin", randomBytes(BYTES));
  async function visit(prepare = () => {}) {
    await page.reload();
    await page.evaluate(prepare);
    const before = server.stats().bytesSent;
    const loaded = await page.evaluate(async (url) => {
      const client = await rask.connect(url);
      await client.loaded();
      await client.close();
      const { data } = client.resource("level.bin");
      return btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""));
    }, url);
    expect(digest(Buffer.from(loaded, "base64"))).toBe(digest(data));
    const sent = server.stats().bytesSent - before;
    return sent < 1000 ? "cached" : Math.round(sent / BYTES) === 1 ? "downloaded" : sent;
  }
  return { page, visit };
}

test.for(["127.0.0.1", INSECURE_HOST])(
  "a second visit to %s downloads no resource bytes",
  async (host, context) => {
    const { page, visit } = await visitor(context, host);
    expect(await page.evaluate(() => !!crypto.subtle)).toBe(host !== INSECURE_HOST);
    expect([await visit(), await visit()]).toEqual(["downloaded", "cached"]);
  },
);

test("a full, blocked or damaged cache costs only a download", async (context) => {
  const { page, visit } = await visitor(context);
  const devtools = await page.context().newCDPSession(page);
  const { origin } = new URL(page.url());
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1000 });
  expect([await visit(), await visit()]).toEqual(["downloaded", "downloaded"]);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin });
  expect([await visit(), await visit()]).toEqual(["downloaded", "cached"]);

  const damage = () =>
    new Promise((resolve) => {
      indexedDB.open("rask").onsuccess = ({ target: { result } }) => {
        const transaction = result.transaction("resources", "readwrite");
        transaction.oncomplete = resolve;
        transaction.objectStore("resources").openCursor().onsuccess = ({ target }) => {
          const { value } = target.result;
          value.data[77] ^= 1;
          target.result.update(value);
        };
      };
    });
  expect([await visit(damage), await visit()]).toEqual(["downloaded", "cached"]);

  const blocks = {
    "refuses to open": () => {
      indexedDB.open = () => {
        throw new DOMException("Denied.", "SecurityError");
      };
    },
    "never opens": () => void (indexedDB.open = () => ({})),
    "throws when it is looked at": () => {
      Object.defineProperty(window, "indexedDB", {
        get() {
          throw new DOMException("Denied.", "SecurityError");
        },
      });
    },
    "is of a later version": () =>
      new Promise((resolve) => (indexedDB.open("rask", 99).onsuccess = () => resolve())),
  };
  for (const [how, block] of Object.entries(blocks)) {
    expect.soft(await visit(block).catch(String), `IndexedDB ${how}`).toBe("downloaded");
  }
});
