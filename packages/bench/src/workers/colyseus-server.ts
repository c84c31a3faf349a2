// Runs on 0.17 and on 0.18: it is built once beside each.
import type { AddressInfo } from "node:net";
import { type Client, Room, Server } from "@colyseus/core";
import * as schemas from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { runServer } from "../workload/server-side.ts";
import { TICK_MS } from "../workload/setup.ts";

const { Encoder, schema } = schemas;

interface FieldBuilders {
  float32(): "float32";
  uint32(): "uint32";
  map<T>(of: T): { map: T };
}

// 0.18 declares fields with builders, and 0.17 with plain values.
const t: FieldBuilders = Reflect.get(schemas, "t") ?? {
  float32: () => "float32",
  uint32: () => "uint32",
  map: <T>(map: T) => ({ map }),
};

const Player = schema({ x: t.float32(), y: t.float32(), status: t.uint32() }, "Player");
const Point = schema({ x: t.float32(), y: t.float32() }, "Point");
const State = schema({ players: t.map(Player), points: t.map(Point) }, "State");

runServer(async ({ host, roomSize, entities, moving }, openWorld) => {
  // Colyseus asks for this when a state outgrows its default.
  if (entities) Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 32 * entities);

  class GameRoom extends Room {
    override state = new State();
    override maxClients = roomSize;

    override onCreate({ label }: { label: string }): void {
      this.patchRate = TICK_MS;
      // A number and an array are the smallest type and payload that `send` has.
      this.onMessage(0, (client, [x, y, status]: [number, number, number]) => {
        const player = this.state.players.get(client.sessionId)!;
        player.x = x;
        player.y = y;
        player.status = status;
      });
      if (!entities) return;
      const world = openWorld(label, (index, start) => {
        const point = new Point(start);
        this.state.points.set(String(index), point);
        return point;
      });
      this.setSimulationInterval(() => {
        world.step();
        this.broadcastPatch();
      }, TICK_MS);
      // On a timer of its own, a patch would leave up to a tick after the step that it carries.
      this.patchRate = null;
    }

    override onJoin(client: Client): void {
      if (moving) this.state.players.set(client.sessionId, new Player({ x: 0, y: 0, status: 0 }));
    }
  }

  const transport = new WebSocketTransport();
  const server = new Server({ transport, greet: false });
  server.define("game", GameRoom).filterBy(["label"]);
  await server.listen(0, host);
  return (transport.server!.address() as AddressInfo).port;
});
