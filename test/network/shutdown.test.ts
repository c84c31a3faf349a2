import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { connect } from "@rask/client";
import { createServer } from "@rask/server";
import { expect, test } from "vitest";
import { join, plainClient, serve } from "../support/real-game.ts";
import { closedWith, closeOf, coded, game } from "./support.ts";

test("in the grace period games go on, no room opens, and the last leave ends it", async (context) => {
  const { url, server } = await serve(context, { game });
  const client = await join(context, url, { game, room: "a" });
  const closed = server.close({ graceMs: 3_600_000 });
  for (const room of ["b", undefined]) {
    await expect(connect(url, { game, room })).rejects.toEqual(coded("SHUTDOWN"));
  }
  server.rooms.get("a").state.score = 5;
  await expect.poll(() => client.state.score).toBe(5);
  await client.close();
  await closed;
  await expect(connect(url, { game })).rejects.toEqual(coded("UNREACHABLE"));
});

test("at the deadline everyone is closed with a reason, and nobody reconnects", async (context) => {
  const { url, server } = await serve(context);
  const ended = closeOf(await join(context, url));
  const others = [await plainClient(context, url), await plainClient(context, url, ["rask.1"])];
  await server.close({ graceMs: 50 });
  expect(await ended).toEqual(coded("SHUTDOWN", "shutting down"));
  for (const { closed } of others) expect(await closed).toEqual(closedWith(4000, "shutting down"));
});

test("a server that is closed while it starts does not claim to listen", async () => {
  for (let turns = 0; turns < 12; turns++) {
    const server = createServer();
    const listening = server.listen().catch((error) => error);
    for (let turn = 0; turn < turns; turn++) await null;
    await server.close();
    expect(await listening).toEqual(coded("BAD_CALL"));
  }
});

test("two games share an HTTP server, and closing one leaves the rest", async (context) => {
  const http = createHttpServer((_, response) => response.end("page"));
  context.onTestFinished(() => http.close().closeAllConnections());
  await once(http.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${http.address().port}`;
  const [outer, inner] = [createServer(), createServer()];
  context.onTestFinished(() => outer.close());
  await outer.attach(http, { path: "/play" });
  await inner.attach(http, { path: "/play/chess/" });
  const client = await join(context, `ws://${host}/play`, { room: "chessboard" });
  await join(context, `ws://${host}/play/chess`, { room: "1" });
  expect([...outer.rooms.keys(), ...inner.rooms.keys()]).toEqual(["chessboard", "1"]);
  await expect(connect(`ws://${host}/player`)).rejects.toEqual(coded("UNREACHABLE"));

  await inner.close();
  expect([client.status, await (await fetch(`http://${host}`)).text()]).toEqual([
    "connected",
    "page",
  ]);
});

test("a process exits by itself after close(), whatever its connections were doing", async () => {
  const program = fileURLToPath(new URL("closing-program.ts", import.meta.url));
  const cwd = fileURLToPath(new URL("../../packages/server", import.meta.url));
  const env = { ...process.env, TSX_TSCONFIG_PATH: "../../tsconfig.base.json" };
  const args = ["--import", "tsx", program];
  const result = await promisify(execFile)(process.execPath, args, { cwd, env, timeout: 50_000 });
  expect(result).toEqual({ stdout: "datagram SHUTDOWN\n", stderr: "" });
});
