// What a shutdown does about async `leave` and `close` listeners.
import { setTimeout as sleep } from "node:timers/promises";
import { createTestServer } from "@rask/testing";
import { expect, test } from "vitest";
import { join, serve } from "../support/real-game.ts";

/** An `onRoom` whose listeners each take a while to save. */
function saving(saved) {
  const save = (what) => sleep(30).then(() => saved.push(what));
  return (room) => {
    room.on("leave", async () => await save("leave"));
    // Query builders are thenables, and no promises.
    room.on("close", () => ({ then: (done) => save("close").then(done) }));
  };
}

test.for([
  ["that it starts", () => {}],
  ["of a room that has just closed", (room) => room.close()],
])("a shutdown waits for the listeners %s", async ([, before], context) => {
  const saved = [];
  const { url, server } = await serve(context, { onRoom: saving(saved) });
  await join(context, url, { room: "r" });
  before(server.rooms.get("r"));
  await Promise.race([server.close(), server.close()]);
  expect(saved.sort()).toEqual(["close", "leave"]);
});

test("it gives up after shutdownMs, and reports each listener that still runs", async (context) => {
  const errors = [];
  const { url, server } = await serve(context, {
    limits: { shutdownMs: 50 },
    onError: ({ code, message }, room) => errors.push([code ?? message, room.name, message]),
    onRoom(room) {
      room.on("leave", () => new Promise(() => {}));
      room.on("close", () => Promise.reject(new Error("No database.")));
      // Only what runs at the end is waited for.
      room.on("join", () => new Promise(() => {}));
    },
  });
  const { id } = await join(context, url, { room: "r" });
  await server.close();
  expect(errors).toEqual([
    ["No database.", "r", "No database."],
    ["SHUTDOWN_TIMEOUT", "r", expect.stringMatching(`leave listener for player ${id}.*shutdownMs`)],
  ]);
});

test.for([
  ["returns", (server) => server.close()],
  ["awaits", async (server) => void (await sleep(1), await server.close())],
])("a listener that %s the shutdown waits for the others, not itself", async ([, end], context) => {
  const saved = [];
  const { url, server } = await serve(context, {
    limits: { shutdownMs: 3_600_000 },
    onRoom(room) {
      room.on("close", async () => (await end(server), await sleep(5), saved.push("after")));
      saving(saved)(room);
    },
  });
  await join(context, url);
  await server.close();
  expect(saved).toEqual(["leave", "close", "after"]);
});

test("a test server's clock stands still while they save", async () => {
  const saved = [];
  const save = (what) => () => sleep(30).then(() => saved.push(what));
  const onRoom = (room) => ["leave", "close"].forEach((name) => room.on(name, save(name)));
  const test = await createTestServer({ onRoom });
  await test.connect();
  await test.close();
  expect(saved.sort()).toEqual(["close", "leave"]);
});
