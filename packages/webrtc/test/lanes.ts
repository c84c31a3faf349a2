import { createSocket } from "node:dgram";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { webrtc as clientWebrtc } from "../src/client.ts";
import { webrtc as serverWebrtc } from "../src/server.ts";
import { startUdpRelay } from "../../../test/support/udp-relay.ts";

export function startServer(options = {}) {
  const server = serverWebrtc({ host: "127.0.0.1", ...options });
  onTestFinished(() => server.close());
  return server;
}

export async function startRelayedServer(context) {
  const relay = await startUdpRelay(context);
  const server = startServer({ publicAddress: relay.address });
  relay.serverPort = server.port;
  return { relay, server };
}

/** Opens a lane and records what it tells its host. */
export function openEnd(transport, signal = () => {}, controlsCongestion = false) {
  const end = { signals: [], packets: [], ready: 0, closed: 0 };
  end.lane = transport.open({
    controlsCongestion,
    signal: (text) => (end.signals.push(text), signal(text)),
    ready: () => end.ready++,
    receive: (packet) => end.packets.push([...packet]),
    closed: () => end.closed++,
  });
  onTestFinished(() => end.lane.close());
  return end;
}

/** Joins a Node client to the server. `rewrite` turns each of its signals into any others. */
export function join(
  server,
  { rewrite = (text) => [text], options = {}, controlsCongestion } = {},
) {
  const near = openEnd(clientWebrtc(options), (text) =>
    rewrite(text).forEach((each) => far.lane.signal(each)),
  );
  const far = openEnd(server, (text) => near.lane.signal(text), controlsCongestion);
  return { near, far };
}

export async function joined(server, how) {
  const { near, far } = join(server, how);
  await expect.poll(() => [near.ready, far.ready]).toEqual([1, 1]);
  return { near, far };
}

/** Sends a byte until it arrives, since the lane may drop any one packet. */
export async function expectDelivery(from, to, byte) {
  await expect.poll(() => (from.lane.send(Uint8Array.of(byte)), to.packets)).toContainEqual([byte]);
}

/** A loopback socket that records what reaches it. */
export async function listen() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  onTestFinished(() => void socket.close());
  await once(socket, "listening");
  const heard = [];
  socket.on("message", (datagram) => heard.push(datagram));
  return { socket, heard, port: socket.address().port };
}
