// Closes a server with a connection in every stage. Each limit is long, so a stray timer would hang.
import { once } from "node:events";
import { connect as connectTcp } from "node:net";
import { createServer } from "@rask/server";
import { WebSocket } from "ws";
import { connect } from "../../packages/client/src/node.ts";
import { webrtc as clientWebrtc } from "../../packages/webrtc/src/client.ts";
import { webrtc } from "../../packages/webrtc/src/server.ts";

const HOUR_MS = 3_600_000;
const server = createServer({
  datagrams: webrtc({ host: "127.0.0.1" }),
  authenticate: ({ room }) => (room === "hangs" ? new Promise(() => {}) : "user"),
  limits: { handshakeMs: HOUR_MS, silenceMs: HOUR_MS, resumeMs: HOUR_MS },
  onRoom: (room) => room.after(HOUR_MS, () => {}),
});
const { url, port } = await server.listen();

connectTcp(port, "127.0.0.1")
  .on("error", () => {})
  .resume();
await once(new WebSocket(`${url}/hangs`), "open");
await once(new WebSocket(url, "rask.1"), "open");
const client = await connect(url, { datagrams: clientWebrtc(), timeoutMs: HOUR_MS });
const lane = await new Promise((resolve) => client.on("lane", resolve));
const closed = new Promise((resolve) => client.on("close", resolve));
await connect(url, { datagrams: clientWebrtc() });

void server.close({ graceMs: HOUR_MS });
await server.close();
console.log(lane, (await closed).code);
