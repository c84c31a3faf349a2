import { once } from "node:events";
import { WebSocket } from "ws";
import { runClients } from "../workload/client-side.ts";
import { packState } from "../workload/player.ts";

runClients(async ({ host }, port, room, onState) => {
  const socket = new WebSocket(`ws://${host}:${port}/${room}`);
  socket.on("message", (states: Buffer) => {
    for (let at = 0; at < states.length; at += 12) {
      onState(states.readFloatLE(at), states.readFloatLE(at + 4), states.readUInt32LE(at + 8));
    }
  });
  await once(socket, "open");
  return { send: (x, y, status) => socket.send(packState(x, y, status)) };
});
