// Stores that fail, saves that are damaged, and clients of a release. On real sockets and a real folder.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join as joinPath } from "node:path";
import { createServer, defineGame, field } from "@rask/server";
import { expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import { freePort } from "../../packages/bench/src/network/free-port.ts";
import { gate, outcomeOf } from "../admission/support.ts";
import { requireRelease } from "../release/versions/bundle.ts";
import { RELEASES } from "../release/versions/releases.ts";
import { join, plainClient } from "../support/real-game.ts";
import { PLACES } from "./support.ts";

const game = defineGame({ state: { score: field.uint(16) } });
const closeOf = (client) => new Promise((resolve) => client.on("close", resolve));

async function deployment(context) {
  const newStore = await PLACES.folderStore(context);
  const port = await freePort();
  const errors = [];
  async function start(options = {}, onPort = port) {
    const store = newStore();
    const write = vi.spyOn(store, "write");
    const server = createServer({
      game,
      store,
      onError: (error) => errors.push(error),
      ...options,
    });
    context.onTestFinished(() => server.close());
    return { server, store, write, ...(await server.listen({ port: onPort })) };
  }
  const saveFile = async () => {
    const files = await readdir(newStore.folder, { recursive: true });
    return joinPath(
      newStore.folder,
      files.find((file) => file.endsWith(".save")),
    );
  };
  return { start, errors, saveFile };
}

test.for([
  ["full", () => Promise.reject(Object.assign(new Error("No space."), { code: "ENOSPC" }))],
  ["slow", (slow) => slow.promise],
])(
  "a store that is %s ends no game, is reported once, and is used again",
  async ([, fault], context) => {
    const { start, errors } = await deployment(context);
    const { server, write, url } = await start({ limits: { saveMs: 20, storeMs: 500 } });
    const client = await join(context, url, { game, room: "r" });
    const room = server.rooms.get("r");
    await room.save();
    const slow = gate();
    write.mockImplementation(() => fault(slow));
    room.on("tick", () => room.state.score++);
    room.state.score++;
    expect(await outcomeOf(room.save())).toBe("STORE_UNAVAILABLE");
    await expect.poll(() => server.stats().saveFailures).toBeGreaterThan(3);
    const { score } = client.state;
    await expect.poll(() => client.state.score).toBeGreaterThan(score);
    expect(errors).toMatchObject([{ code: "STORE_UNAVAILABLE" }]);

    write.mockReset();
    slow.open(true);
    await expect.poll(() => outcomeOf(room.save())).toBe("OK");
  },
);

test("a room plays on in a shutdown until the store is back", async (context) => {
  const { start } = await deployment(context);
  const { server, write, url } = await start();
  const client = await join(context, url, { game, room: "r" });
  const rollback = vi.fn();
  client.on("rollback", rollback);
  write.mockRejectedValue(new Error("Down."));
  const room = server.rooms.get("r");
  room.state.score = 1;
  const closed = server.close({ graceMs: 30_000 });
  await expect.poll(() => server.stats().saveFailures).toBeGreaterThan(1);
  room.state.score = 2;
  await expect.poll(() => client.state.score).toBe(2);
  write.mockReset();
  await closed;
  const next = await start();
  await expect.poll(() => next.server.rooms.get("r")?.players.get(1).away).toBe(false);
  expect([next.server.rooms.get("r").state.score, rollback.mock.calls]).toEqual([2, []]);
});

test("while the store is down, a named room does not open over its save, and an unnamed one does open", async (context) => {
  const { start } = await deployment(context);
  const { store, url } = await start();
  vi.spyOn(store, "take").mockRejectedValue(new Error("Down."));
  expect(await outcomeOf(join(context, url, { game, room: "r" }))).toBe("STORE_UNAVAILABLE");
  expect(await outcomeOf(join(context, url, { game }))).toBe("OK");
});

test("a second server gets a room only when the first has let it go", async (context) => {
  const { start } = await deployment(context);
  const [first, second] = [await start(), await start({}, 0)];
  await join(context, first.url, { game, room: "r", reconnect: false });
  first.server.rooms.get("r").state.score = 4;
  await first.server.rooms.get("r").save();
  expect(await outcomeOf(join(context, second.url, { game, room: "r" }))).toBe("STORE_UNAVAILABLE");
  await first.server.close();
  await join(context, second.url, { game, room: "r" });
  expect(second.server.rooms.get("r").state.score).toBe(4);
});

test.for([
  ["cut short", (text) => text.slice(0, -20), {}, "damaged"],
  ["edited", (text) => text.replace('"score":300', '"score":301'), {}, "damaged"],
  ["empty", () => "", {}, "no save"],
  ["of a newer version", (text) => text.replace("rask-save 1", "rask-save 2"), {}, "version 2"],
  [
    "too wide",
    (text) => text,
    { game: defineGame({ state: { score: field.uint(8) } }) },
    "state.score",
  ],
  [
    "of another kind",
    (text) => text,
    { game: defineGame({ state: { score: field.bool() } }) },
    "state.score",
  ],
  ["refused by migrate", (text) => text, { migrate: (save) => save.data.old.field }, "undefined"],
])(
  "a save that is %s refuses the join, and is left as it is",
  async ([, change, options, why], context) => {
    const { start, errors, saveFile } = await deployment(context);
    const first = await start();
    await join(context, first.url, { game, room: "r", reconnect: false });
    first.server.rooms.get("r").state.score = 300;
    await first.server.close();
    const text = change(await readFile(await saveFile(), "utf8"));
    await writeFile(await saveFile(), text);

    const { server, url } = await start(options);
    expect(await outcomeOf(join(context, url, { game: options.game ?? game, room: "r" }))).toBe(
      "BAD_SAVE",
    );
    expect(errors).toMatchObject([{ code: "BAD_SAVE", message: expect.stringContaining(why) }]);
    expect(server.stats()).toMatchObject({ rooms: 0, players: 0 });
    await server.close();
    expect(await readFile(await saveFile(), "utf8")).toBe(text);
  },
);

test("a save has no secret or ticket in it", async (context) => {
  const { start, saveFile } = await deployment(context);
  const { server, url } = await start();
  const client = await join(context, url, { game, room: "r", reconnect: false });
  const ticket = await server.rooms.get("r").reserve();
  await server.close();
  const text = await readFile(await saveFile(), "utf8");
  expect(text.match(/"[0-9a-f]{64}"/g)).toHaveLength(2);
  for (const secret of [client.resumeToken, ticket])
    expect(text).not.toContain(secret.slice(0, 12));
});

test("a plain client leaves at a shutdown", async (context) => {
  const { start } = await deployment(context);
  const left = vi.fn();
  const { server, url } = await start({
    plainClients: true,
    onRoom: (room) => room.on("leave", left),
  });
  const plain = await plainClient(context, url);
  await expect.poll(() => server.stats().players).toBe(1);
  await server.close();
  expect([(await plain.closed).code, left.mock.calls[0][1]]).toEqual([4000, "SHUTDOWN"]);
});

test.for(RELEASES)(
  "a client of the release %s is closed with its codes, and can reload",
  async (commit, context) => {
    const { connect } = (await requireRelease(context, commit)).client;
    const { start } = await deployment(context);
    const first = await start();
    // The second is away meanwhile: it reaches no server until it is revived.
    let [socket, isCutOff] = [undefined, false];
    const revive = () => (isCutOff = false);
    class Cuttable extends WebSocket {
      constructor(url, protocols) {
        socket = super(isCutOff ? "ws://127.0.0.1:1" : url, protocols);
      }
    }
    const [present, away] = [
      await connect(first.url, { game, room: "r" }),
      await connect(first.url, { game, room: "r", WebSocket: Cuttable }),
    ];
    const closes = Promise.all([present, away].map(closeOf));
    first.server.rooms.get("r").state.score = 9;
    isCutOff = true;
    socket.terminate();
    await first.server.close();
    const { url } = await start();
    revive();
    expect((await closes).map(({ code }) => code)).toEqual(["SHUTDOWN", "SEAT_GONE"]);
    const reloaded = await connect(url, { game, resumeToken: present.resumeToken });
    await expect.poll(() => [reloaded.id, reloaded.state.score]).toEqual([present.id, 9]);
    await reloaded.close();
  },
);
