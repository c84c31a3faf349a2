import { io } from "socket.io-client";
import { runClients } from "../workload/client-side.ts";

runClients(async ({ host }, port, room, onState) => {
  const socket = io(`ws://${host}:${port}`, {
    transports: ["websocket"],
    forceNew: true,
    auth: { room },
  });
  socket.on("s", (states: [number, number, number, number][]) => {
    for (const [, x, y, status] of states) onState(x, y, status);
  });
  await new Promise<void>((resolve, reject) =>
    socket.once("connect", resolve).once("connect_error", reject),
  );
  return { send: (x, y, status) => socket.emit("s", x, y, status) };
});
