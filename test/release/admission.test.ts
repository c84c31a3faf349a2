// Terms, refusals, READY, watching and restores: as the decoder reads them, and between today's code and a release.
import * as codec from "@rask/protocol-codec";
import { Refusal } from "@rask/server";
import { createTestServer } from "@rask/testing";
import { describe, expect, test } from "vitest";
import { outcomeOf } from "../admission/support.ts";
import { readMessage } from "./decoder/message.ts";
import { requireRelease } from "./versions/bundle.ts";
import { RELEASES } from "./versions/releases.ts";
import { today } from "./versions/today.ts";

test("the decoder reads what today's ends say about admission", async () => {
  const said = [];
  const note = (from, bytes) => {
    const { extOpcode } = codec.decode(bytes);
    if ([2, 3, 5, 15, 16].includes(extOpcode))
      said.push(readMessage(Uint8Array.from(bytes), from, {}));
    return bytes;
  };
  const spy = {
    ...codec,
    encode: (message) => note("client", codec.encode(message)),
    decode: (bytes) => codec.decode(note("server", bytes)),
  };
  const onRoom = (room) =>
    room.checkJoin(({ reserved, spectator }) => reserved || spectator || new Refusal("NO", "Nö."));
  const game = await createTestServer({ kinds: { table: { spectatorCapacity: 1, onRoom } } });
  const during = async (action) => {
    await outcomeOf(Promise.resolve(action()));
    await game.advance(300);
    return said.splice(0);
  };
  const ticket = await (await game.server.createRoom({ kind: "table", name: "t" })).reserve();
  const connect = (options) => during(() => game.connect({ ...options, codec: spy }));

  expect(await connect({ ticket })).toMatchObject([
    { name: "HELLO", fields: { purpose: 4 }, capabilities: { ticket } },
    { name: "WELCOME", fields: { room: "t" } },
    { name: "READY", extraBytes: 0 },
  ]);
  expect(await connect({ kind: "table", room: "t", create: false })).toMatchObject([
    { fields: { purpose: 4 }, capabilities: { kind: "table", "no-create": true } },
    { name: "REFUSAL", fields: { reason: "NO", message: "Nö." }, extraBytes: 0 },
  ]);
  const spectator = { capabilities: { spectator: true } };
  expect(await connect({ room: "t", spectator: true })).toMatchObject([spectator, spectator, {}]);
  expect(await during(() => game.watchRooms({ codec: spy }, () => {}))).toMatchObject([
    { fields: { purpose: 3 }, capabilities: { watch: true } },
    { fields: { rooms: [{ name: "t", players: 1 }] }, capabilities: { kinds: ["table"] } },
  ]);
  expect((await during(() => game.server.rooms.get("t").close())).at(-1)).toMatchObject({
    fields: { rooms: [] },
    capabilities: { watch: { silenceMs: 15_000, removed: ["t"] } },
  });
  await game.close();
});

test("the decoder reads how a resume stands in a saved room", async () => {
  const standings = [];
  function decode(bytes) {
    const message = codec.decode(bytes);
    if (message.extOpcode === 3) standings.push(readMessage(bytes, "server").capabilities.saved);
    return message;
  }
  const game = await createTestServer({}, { store: true });
  const client = await game.connect({ codec: { ...codec, decode } });
  for (const action of [
    () => game.cut(client),
    () => game.restart(),
    () => game.restart({ crash: true }),
  ]) {
    await action();
    await game.advance(2000);
  }
  expect(standings).toEqual([0, 0, 1, 2]);
  await game.close();
});

describe.for(RELEASES)("with the release %s", (commit) => {
  async function serve(context, version, options) {
    const server = version.server.createServer(options);
    context.onTestFinished(() => server.close());
    return { server, ...(await server.listen()) };
  }

  test("its server passes over no term, and ready and watchRooms work on it", async (context) => {
    const { server, url } = await serve(context, await requireRelease(context, commit));
    const { connect, watchRooms } = today.client;
    for (const term of [{ kind: "a" }, { ticket: "t" }, { create: false }, { spectator: true }]) {
      expect(await outcomeOf(connect(url, { room: "r", ...term }))).toBe("UNSUPPORTED_PROTOCOL");
    }
    expect(server.rooms.size).toBe(0);
    let seen;
    context.onTestFinished(watchRooms(url, {}, (rooms) => (seen = rooms)));
    await expect.poll(() => seen).toEqual([]);
    const client = await connect(url, { room: "r" });
    await client.ready();
    expect(client.seats.size).toBe(1);
    await expect.poll(() => seen, { timeout: 5000 }).toMatchObject([{ name: "r" }]);
    await client.close();
  });

  test("its client waits for a load, hears of a refusal, and lists rooms of any kind", async (context) => {
    const { connect, listRooms } = (await requireRelease(context, commit)).client;
    const loadRoom = async ({ name }) =>
      name === "typo" && new Refusal("NO_LEVEL", "No such level.");
    const { server, url } = await serve(context, today, { loadRoom, kinds: { table: {} } });
    await expect(connect(url, { room: "typo" })).rejects.toMatchObject({
      code: "UNAUTHORIZED",
      message: "No such level.",
    });
    await server.createRoom({ kind: "table", name: "t" });
    const clients = [await connect(url, { room: "t" }), await connect(url, { room: "r" })];
    expect(await listRooms(url)).toMatchObject([
      { name: "t", players: 1 },
      { name: "r", players: 1 },
    ]);
    for (const client of clients) await client.close();
  });
});
