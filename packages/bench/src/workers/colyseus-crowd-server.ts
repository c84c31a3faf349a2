// Runs on 0.17 and on 0.18: it is built once beside each.
import { type Client, Room } from "@colyseus/core";
import { Encoder, MapSchema, StateView, view } from "@colyseus/schema";
import { classOf } from "../workload/colyseus-class.ts";
import { serveRooms, stepAndPatch } from "../workload/colyseus-room.ts";
import { BODIES, Crowd, CROWD_RATE } from "../workload/crowd/crowd.ts";
import { SightGrid } from "../workload/crowd/sight-grid.ts";
import { runServer } from "../workload/server-side.ts";
import type { Point } from "../workload/setup.ts";

const Body = classOf<Point>({ x: "uint16", y: "uint16" });
type Body = InstanceType<typeof Body>;
const State = classOf<{ bodies: Map<string, Body> }>({ bodies: { map: Body } });
view()(State.prototype, "bodies");

// Colyseus asks for this when a state outgrows its default. All views of a patch share the buffer.
Encoder.BUFFER_SIZE = 128 * BODIES;

function place(body: Body, xCm: number, yCm: number): void {
  body.x = xCm;
  body.y = yCm;
}

runServer(({ host, clients }, watch) => {
  class CrowdRoom extends Room {
    override state = Object.assign(new State(), { bodies: new MapSchema<Body>() });
    override maxClients = clients;
    readonly #grid = new SightGrid<Body>();
    #crowd!: Crowd<Body>;

    override onCreate(): void {
      const crowd = (this.#crowd = watch("crowd", new Crowd(clients, () => this.#spawn(), place)));
      this.onMessageBytes(0, (client: Client, input: Uint8Array) => client.userData(input[0]));
      stepAndPatch(this, 1000 / CROWD_RATE, () => {
        crowd.step();
        this.#grid.update(crowd.walkers);
      });
    }

    override onJoin(client: Client): void {
      const [walker, steer] = this.#crowd.join(this.#spawn());
      client.userData = steer;
      this.#grid.watch(walker, (client.view = new StateView()));
    }

    #spawn(): Body {
      const { bodies } = this.state;
      const body = new Body();
      bodies.set(bodies.size.toString(36), body);
      return body;
    }
  }

  return serveRooms(CrowdRoom, host);
});
