import type { AddressInfo } from "node:net";
import { type Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

/** Serves rooms of this class under the name "game". Returns the port. */
export async function serveRooms(GameRoom: new () => Room, host: string): Promise<number> {
  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false });
  server.define("game", GameRoom).filterBy(["label"] as never);
  await server.listen(0, host);
  return (transport.server!.address() as AddressInfo).port;
}

/** On a timer of its own, a patch would leave up to a tick after the step that it carries. */
export function stepAndPatch(room: Room, tickMs: number, step: () => void): void {
  room.setSimulationInterval(() => {
    step();
    room.broadcastPatch();
  }, tickMs);
  room.patchRate = null;
}
