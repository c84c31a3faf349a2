// Runs on 0.17 and on 0.18: it is built once beside each.
import { type Client, Room } from "@colyseus/core";
import { Encoder, MapSchema } from "@colyseus/schema";
import { classOf } from "../workload/colyseus-class.ts";
import { serveRooms, stepAndPatch } from "../workload/colyseus-room.ts";
import { runServer } from "../workload/server-side.ts";
import { type Point, TICK_MS } from "../workload/setup.ts";
import { World } from "../workload/world.ts";

type Player = Point & { status: number };

const PlayerSchema = classOf<Player>({ x: "float32", y: "float32", status: "uint32" });
const PointSchema = classOf<Point>({ x: "float32", y: "float32" });
const State = classOf<{ players: Map<string, Player>; points: Map<string, Point> }>({
  players: { map: PlayerSchema },
  points: { map: PointSchema },
});

runServer((setup, watch) => {
  const { host, roomSize, entities, moving } = setup;
  // Colyseus asks for this when a state outgrows its default.
  if (entities) Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 32 * entities);

  class GameRoom extends Room {
    override state = Object.assign(new State(), {
      players: new MapSchema<Player>(),
      points: new MapSchema<Point>(),
    });
    override maxClients = roomSize;

    override onCreate({ label }: { label: string }): void {
      this.patchRate = TICK_MS;
      // A number is the smallest type that a message can have.
      this.onMessageBytes(0, (client: Client, bytes: Buffer) => {
        const player: Player = client.userData;
        player.x = bytes.readFloatLE(0);
        player.y = bytes.readFloatLE(4);
        player.status = bytes.readUInt32LE(8);
      });
      if (!entities) return;
      const world = new World(setup, (index, start) => {
        const point = Object.assign(new PointSchema(), start);
        this.state.points.set(String(index), point);
        return point;
      });
      watch(label, world);
      stepAndPatch(this, TICK_MS, () => world.step());
    }

    override onJoin(client: Client): void {
      if (!moving) return;
      client.userData = Object.assign(new PlayerSchema(), { x: 0, y: 0, status: 0 });
      this.state.players.set(client.sessionId, client.userData);
    }
  }

  return serveRooms(GameRoom, host);
});
