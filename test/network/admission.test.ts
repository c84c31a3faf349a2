import { inspect } from "node:util";
import { connect, listRooms } from "@rask/client";
import { createServer } from "@rask/server";
import { describe, expect, test } from "vitest";
import { png } from "../../packages/resource-formats/test/fixtures.ts";
import { join, plainClient, serve } from "../support/real-game.ts";
import { closedWith, coded, game, hello } from "./support.ts";

describe.for([
  ["returns nothing", () => {}, 4008, "UNAUTHORIZED"],
  ["returns false", async () => false, 4008, "UNAUTHORIZED"],
  ["throws", () => JSON.parse("{"), 4008, "UNAUTHORIZED"],
  ["rejects with no error", () => Promise.reject(null), 4008, "UNAUTHORIZED"],
  ["hangs", () => new Promise(() => {}), 4004, "HANDSHAKE_TIMEOUT"],
])("an authenticate that %s", ([, authenticate, closeCode, code]) => {
  test("refuses both kinds of client, and nothing is sent to them", async (context) => {
    let rooms = 0;
    const limits = { handshakeMs: closeCode === 4004 ? 500 : 5000 };
    const options = { game, plainClients: true, authenticate, limits, onRoom: () => rooms++ };
    const { url, server } = await serve(context, options);
    server.resources.set("secret.png", png());

    const plain = await plainClient(context, url);
    const native = await plainClient(context, url, ["rask.1"]);
    native.socket.send(hello());
    await Promise.all([
      expect(connect(url, { game })).rejects.toEqual(coded(code)),
      expect(listRooms(url)).rejects.toEqual(coded(code)),
    ]);
    for (const client of [plain, native]) {
      expect((await client.closed).code).toBe(closeCode);
      expect(client.messages).toEqual([]);
    }
    expect(rooms).toBe(0);
    expect(server.stats()).toMatchObject({ connections: 0, refusals: { [code]: 4 } });
  });
});

test("authenticate gets the token and the room, and its result is the player's user", async (context) => {
  const authenticate = ({ token, room, address }) => ({ token, room, address });
  const { url, server } = await serve(context, { authenticate });
  await join(context, url, { room: "Höhle", token: "pässword 1" });
  await plainClient(context, `${url}/H%C3%B6hle/?x=1`, ["tuesday", "Token-a.b-c"]);
  await expect
    .poll(() => [...server.rooms.get("Höhle").players.values()].map(({ user }) => user))
    .toEqual(
      ["pässword 1", "a.b-c"].map((token) => ({ token, room: "Höhle", address: "127.0.0.1" })),
    );
});

test("only the client that is still waiting for a slow authenticate gets a seat", async (context) => {
  const answers = [];
  const authenticate = () => new Promise((resolve) => answers.push(resolve));
  const { url, server } = await serve(context, { authenticate });
  (await plainClient(context, `${url}/a`)).socket.terminate();
  await expect.poll(() => server.stats().connections).toBe(0);
  (await plainClient(context, `${url}/b`)).sendState(1, 2, 3);
  await expect.poll(() => server.stats().bytesReceived).toBe(16);

  for (const answer of answers) answer("user");
  await expect.poll(() => [...server.rooms.keys()]).toEqual(["b"]);
  const [player] = server.rooms.get("b").players.values();
  expect(player.state).toEqual({ x: 1, y: 2, status: 3 });
});

test("no token reaches a log, a URL or an error", async (context) => {
  const seen = [];
  const log = (...line) => seen.push(line);
  const { url } = await serve(context, {
    logger: { debug: log, info: log, warn: log, error: log },
    authenticate({ token, request }) {
      seen.push(request.url);
      if (token.startsWith("bad")) throw Object.assign(new Error(`${token}?`), { token });
      return { token };
    },
  });
  for (const protocol of ["native", "plain"]) {
    for (const token of ["good-s3cret", "bad-s3cret", "bad s3cret"]) {
      await join(context, url, { protocol, token }).catch(log);
    }
  }
  await expect.poll(() => inspect(seen).match(/authenticate threw/g)).toHaveLength(3);
  expect(inspect(seen, { depth: 9 })).not.toContain("s3cret");
});

test("only the listed origins get in, and programs that name none", async (context) => {
  const origins = ["https://Game.example:443/", "app://local"];
  const { url, server } = await serve(context, { origins });
  for (const origin of ["https://game.example.test", "http://game.example", "null"]) {
    const client = await plainClient(context, url, [], { origin });
    expect(await client.closed).toEqual(closedWith(4009, "origins"));
  }
  for (const origin of ["https://game.example", "app://local", undefined]) {
    await plainClient(context, url, [], { origin });
  }
  await expect.poll(() => server.stats().players).toBe(3);
});

test.for(["game.example", "localhost:3000", "*"])("%s is refused as an origin", (origin) => {
  expect(() => createServer({ origins: [origin] })).toThrow(coded("BAD_OPTION", "origins"));
});

test.for([
  [false, "192.0.2.1", "127.0.0.1"],
  [true, "192.0.2.9, 192.0.2.1", "192.0.2.1"],
  [true, "192.0.2.1:50123", "192.0.2.1"],
  [true, "::ffff:192.0.2.1", "192.0.2.1"],
  [true, "2001:db8::1", "2001:db8::1"],
  [true, "[2001:db8::1]:50123", "2001:db8::1"],
  [true, "unknown", "127.0.0.1"],
])("trustProxy %s takes X-Forwarded-For: %s as %s", async ([trustProxy, header, want], context) => {
  const addresses = [];
  const authenticate = ({ address }) => addresses.push(address);
  const { url } = await serve(context, { trustProxy, authenticate });
  await plainClient(context, url, [], { headers: { "X-Forwarded-For": header } });
  await expect.poll(() => addresses).toEqual([want]);
});

test("a client of another protocol or another game is told so", async (context) => {
  const { url } = await serve(context, { game });
  for (const protocols of [[], ["tuesday"], ["rask.2"], ["Token-abc", "chat"]]) {
    const client = await plainClient(context, url, protocols);
    expect(await client.closed).toEqual(closedWith(4010, "rask.1"));
    expect(client.socket.protocol).not.toContain("Token");
  }
  await expect(connect(url)).rejects.toEqual(coded("GAME_MISMATCH"));
});

test("a client cannot choose the cause that game code sees", async (context) => {
  const causes = [];
  const onRoom = (room) => room.on("leave", (_, cause) => causes.push(cause));
  const { url } = await serve(context, { onRoom });
  for (const code of [4000, 4016, 4022]) (await plainClient(context, url)).socket.close(code);
  await expect.poll(() => causes).toEqual(["CLOSED", "CLOSED", "CLOSED"]);
});

test("a page that is no WebSocket gets an explanation", async (context) => {
  const { port } = await serve(context);
  const response = await fetch(`http://127.0.0.1:${port}/`);
  expect([response.status, await response.text()]).toEqual([426, expect.stringMatching(/Rask/)]);
});
