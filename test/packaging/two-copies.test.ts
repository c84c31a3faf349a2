import { expect, inject, test } from "vitest";
import { run } from "./support/commands.ts";
import { PLAY, SEEN } from "./support/main-job.ts";
import { workFolder } from "./support/projects.ts";

async function outputOf(context, program) {
  const head = `import { createRequire } from "node:module";
    import { play, until } from "./play.cjs";
    const require = createRequire(import.meta.url);`;
  const folder = await workFolder(context, inject("project"), {
    ...PLAY,
    "main.js": head + program,
  });
  return JSON.parse(await run(folder, ["node", "main.js"]));
}

// The ESM and the CJS build of a package share nothing, so they are two copies.
test.for([
  ["await import", "require"],
  ["require", "await import"],
])("ends loaded by %s take a game and parts loaded by %s", async ([one, other], context) => {
  const program = `
    const { createServer, RaskError } = ${one}("@rask/server");
    const { connect } = ${one}("@rask/client");
    const otherClient = ${other}("@rask/client");
    const { defineGame, field } = ${other}("@rask/replication");
    const { LossDetector } = ${other}("@rask/loss-detector");
    const shared = {
      game: defineGame({
        entities: { coin: { value: field.uint(8) } },
        events: { chat: { text: field.string({ maxBytes: 9 }) } },
      }),
      codec: ${other}("@rask/protocol-codec"),
      createLossDetector: (handler, options) => new LossDetector(handler, options),
    };
    const server = createServer({
      ...shared,
      resources: "assets",
      onRoom(room) {
        room.spawn("coin", { value: 7 });
        room.onEvent("chat", (event) => room.broadcast("chat", event));
      },
    });
    const { url } = await server.listen();
    const seen = await play(connect, url, shared);

    const options = { ...shared, room: "mixed" };
    const [ann, bob] = [await connect(url, options), await otherClient.connect(url, options)];
    let chat;
    bob.onEvent("chat", ({ text }) => (chat = text));
    ann.send("chat", { text: "hi" });
    await until(() => chat && bob.entities.coin.size);
    const coins = [...bob.entities.coin.values()];
    const { code } = await otherClient.connect(url, options).catch((error) => error);
    await Promise.all([ann.close(), bob.close()]);
    await server.close();
    const areCopies = RaskError !== otherClient.RaskError;
    console.log(JSON.stringify({ ...seen, chat, coins, code, areCopies }));`;
  expect(await outputOf(context, program)).toEqual({
    ...SEEN,
    chat: "hi",
    coins: [{ value: 7 }],
    code: "ROOM_FULL",
    areCopies: true,
  });
});

test.for(["client", "server"])(
  "a newer %s's extension messages and handshake fields are ignored by the other end",
  async (newer, context) => {
    // A relay makes one end newer: its greeting names extension 99 and has a further field,
    // and extension 99 follows each of its messages once it has heard from the other end.
    const program = `
      import { once } from "node:events";
      import { connect } from "@rask/client";
      import { createServer } from "@rask/server";
      import { WebSocket, WebSocketServer } from "ws";
      const server = createServer({ resources: "assets" });
      const { url } = await server.listen();
      const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 });
      const counts = { connections: 0, added: 0 };
      relay.on("connection", (client) => {
        counts.connections++;
        const server = new WebSocket(url, client.protocol);
        client.pause();
        server.on("open", () => client.resume());
        const [newer, older] = ${newer === "client" ? "[client, server]" : "[server, client]"};
        let heard = false;
        older.on("message", (bytes) => ((heard = true), newer.send(bytes)));
        newer.on("message", (bytes) => {
          const isGreeting = bytes[1] === 2 || bytes[1] === 3;
          const [head, known, rest] = [bytes.subarray(0, 4), bytes[4], bytes.subarray(5)];
          older.send(isGreeting ? Uint8Array.of(...head, known + 1, 99, ...rest, 42) : bytes);
          if (!heard) return;
          older.send(Uint8Array.of(255, 99, 0, 0, 1, 2, 3));
          counts.added++;
        });
        client.on("close", () => server.close(1000));
        server.on("close", () => client.close());
      });
      await once(relay, "listening");
      const seen = await play(connect, "ws://127.0.0.1:" + relay.address().port);
      relay.close();
      await server.close();
      console.log(JSON.stringify({ ...seen, ...counts }));`;
    const { added, ...seen } = await outputOf(context, program);
    expect(seen).toEqual({ ...SEEN, connections: 2 });
    expect(added).toBeGreaterThan(2);
  },
);
