import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "socket.io";
import { runServer } from "../workload/server-side.ts";
import { repeat, TICK_MS } from "../workload/setup.ts";

runServer(async ({ host }) => {
  const http = createServer();
  const io = new Server(http, { transports: ["websocket"], serveClient: false });
  // Its guide to memory use advises letting go of the first request.
  io.engine.on("connection", (raw) => (raw.request = null));

  const rooms = new Map<string, [id: number, x: number, y: number, status: number][]>();
  io.on("connection", (socket) => {
    const name: string = socket.handshake.auth.room;
    const states = rooms.get(name) ?? [];
    const id = states.push([states.length, 0, 0, 0]) - 1;
    rooms.set(name, states);
    void socket.join(name);
    socket.on("s", (x: number, y: number, status: number) => (states[id] = [id, x, y, status]));
  });
  repeat(TICK_MS, () => rooms.forEach((states, name) => io.to(name).emit("s", states)));

  await once(http.listen(0, host), "listening");
  return (http.address() as AddressInfo).port;
});
