// A game on an application's own HTTP server, beside what else lives there.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { connect as connectTcp } from "node:net";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { text } from "node:stream/consumers";
import { createServer } from "@rask/server";
import { expect, test } from "vitest";
import { createViteServer } from "vitest/node";
import { WebSocketServer } from "ws";
import { loopbackCertificate } from "../support/certificate.ts";
import { join, plainClient, serve } from "../support/real-game.ts";

/** What `curl --http2` adds to a request. */
const H2C = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "AAMAAABk" };

async function echo(request, response) {
  const { method, url, headers } = request;
  response.end(JSON.stringify([method, url, headers["x-name"], await text(request)]));
}

async function listening(context, web) {
  await once(web.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => web.close().closeAllConnections());
  return `127.0.0.1:${web.address().port}`;
}

async function attach(context, web, options) {
  const server = createServer({ roomCapacity: 4 });
  context.onTestFinished(() => server.close());
  await server.attach(web, options);
  return server;
}

test("Vite's hot reload goes on beside a game without a path", async (context) => {
  const root = mkdtempSync(joinPath(tmpdir(), "rask-vite-"));
  const vite = await createViteServer({
    root,
    configFile: false,
    logLevel: "silent",
    optimizeDeps: { noDiscovery: true },
    server: { host: "127.0.0.1", port: 0, watch: null },
  });
  context.onTestFinished(() => vite.close().then(() => rmSync(root, { recursive: true })));
  await attach(context, vite.httpServer);
  await vite.listen();
  const url = `ws://127.0.0.1:${vite.httpServer.address().port}`;

  const page = await plainClient(context, url, ["vite-hmr"]);
  expect((await join(context, url, { room: "hall" })).room).toBe("hall");
  vite.ws.send({ type: "full-reload" });
  const types = () => page.messages.map((message) => JSON.parse(message).type);
  await expect.poll(types, { timeout: 2000 }).toEqual(["connected", "full-reload"]);
});

test.for(["before", "after"])(
  "a ws server added %s a game keeps its own",
  async (when, context) => {
    const web = http.createServer();
    const chat = new WebSocketServer({ noServer: true });
    const server = await attach(context, web);
    web[when === "before" ? "prependListener" : "on"]("upgrade", async (request, socket, head) => {
      // One that has a subprotocol may take its time, as to check a login.
      if (request.headers["sec-websocket-protocol"] === "mqtt") await new Promise(setImmediate);
      else if (request.url !== "/chat") return;
      chat.handleUpgrade(request, socket, head, (peer) => peer.close(4999));
    });
    const url = `ws://${await listening(context, web)}`;

    for (const way of [[`${url}/chat`], [url, ["mqtt"]]]) {
      expect((await (await plainClient(context, ...way)).closed).code).toBe(4999);
    }
    await plainClient(context, `${url}/hall`);
    await plainClient(context, `${url}/hall`, ["tuesday", "Token-t"]);
    await join(context, `${url}/hall`);
    await expect.poll(() => server.rooms.get("hall").players.size).toBe(3);
    expect([...server.rooms.keys()]).toEqual(["hall"]);
    const newer = await plainClient(context, url, ["rask.99"]);
    expect((await newer.closed).reason).toContain("rask.1");
  },
);

test("a game that is alone tells a client of another subprotocol why not", async (context) => {
  const web = http.createServer();
  await attach(context, web);
  const stranger = await plainClient(context, `ws://${await listening(context, web)}`, ["mqtt"]);
  expect((await stranger.closed).reason).toContain("rask.1");
});

test("a peer that resets an upgrade which nobody took does not end the process", async (context) => {
  const web = http.createServer();
  await attach(context, web);
  const left = once(web, "upgrade");
  web.on("upgrade", () => {});
  await listening(context, web);
  const peer = connectTcp(web.address().port, "127.0.0.1");
  peer.write(
    "GET / HTTP/1.1\r\nHost: a\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
      "Sec-WebSocket-Protocol: mqtt\r\n\r\n",
  );
  const [, socket] = await left;
  const closed = new Promise((resolve) => socket.on("close", resolve));
  peer.resetAndDestroy();
  expect(await closed).toBe(true);
});

test.for([
  ["http", ["/"]],
  ["http", ["/chess", "/go"]],
  ["https", ["/"]],
])("over %s with games at %j, the application answers an offer of HTTP/2", async (row, context) => {
  const [scheme, paths] = row;
  const { cert, key } = scheme === "https" ? loopbackCertificate(context) : {};
  const web = cert ? https.createServer({ cert, key }, echo) : http.createServer(echo);
  for (const path of paths) await attach(context, web, { path });
  const host = await listening(context, web);

  for (const [method, path, body, more] of [
    ["GET", "/api?q=1", ""],
    ["POST", "/chess", "small", { "content-length": 5 }],
    ["PUT", "/api", "chunked ".repeat(50_000), { "transfer-encoding": "chunked" }],
  ]) {
    const headers = { ...H2C, "x-name": "Zoë", ...more };
    const request = { http, https }[scheme].request(`${scheme}://${host}${path}`, {
      method,
      headers,
      ca: cert,
    });
    const [response] = await once(request.end(Buffer.from(body)), "response");
    expect(response.statusCode).toBe(200);
    expect(JSON.parse(await text(response))).toEqual([method, path, "Zoë", body]);
  }
});

test("a server of Rask's own tells an offer of HTTP/2 what it is", async (context) => {
  const { port } = await serve(context);
  const [response] = await once(http.get({ host: "127.0.0.1", port, headers: H2C }), "response");
  expect(await text(response)).toContain("This is a Rask game server.");
});
