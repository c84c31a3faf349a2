// The floor: one read and one write for each client and tick, and no work on the bytes.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { runServer } from "../workload/server-side.ts";
import { repeat, TICK_MS } from "../workload/setup.ts";

const STATE_BYTES = 12;

runServer(async ({ host, roomSize }) => {
  const server = new WebSocketServer({ host, port: 0 });
  const rooms = new Map<string, { sockets: WebSocket[]; states: Buffer }>();
  server.on("connection", (socket, { url }) => {
    const room = rooms.get(url!) ?? { sockets: [], states: Buffer.alloc(roomSize * STATE_BYTES) };
    const offset = (room.sockets.push(socket) - 1) * STATE_BYTES;
    rooms.set(url!, room);
    socket.on("message", (state: Buffer) => room.states.set(state, offset));
  });
  repeat(TICK_MS, () => {
    for (const { sockets, states } of rooms.values()) {
      for (const socket of sockets) socket.send(states);
    }
  });

  await once(server, "listening");
  return (server.address() as AddressInfo).port;
});
