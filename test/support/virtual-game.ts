// A real server and real clients, joined by simulated links on a virtual clock.
import { connect } from "@rask/client";
import { errorOfClose } from "@rask/connection/internal-client";
import { createLink, VirtualClock } from "@rask/netsim";
import { contextOf } from "../../packages/server/src/context.ts";
import { Hub } from "../../packages/server/src/server-core.ts";

/** One client's way to the server. It lasts across reconnects. */
export class Route {
  /** Every message that the server put on either lane. */
  sentDown = [];
  /** The links of the newest WebSocket, and of the newest datagram lane. */
  socket;
  lane;
  /** While true, no new WebSocket gets through. */
  offline = false;
  conditions;
  laneConditions;

  constructor(conditions, laneConditions) {
    this.conditions = conditions;
    this.laneConditions = laneConditions;
  }

  /** Changes the conditions of the datagram lane, now and for later attempts. */
  setLane(conditions, directions = ["up", "down"]) {
    for (const direction of directions) {
      this.laneConditions[direction] = { ...this.laneConditions[direction], ...conditions };
      this.lane?.[direction].set(conditions);
    }
  }

  /** Breaks the WebSocket. Unless `silently`, both ends notice at once. */
  cut({ silently = false } = {}) {
    this.socket.up.close();
    this.socket.down.close();
    if (!silently) this.socket.abort();
  }
}

export async function virtualGame(options = {}, seed = 1) {
  const clock = new VirtualClock();
  const errors = [];
  const offers = [];
  const link = (settings, deliver) => createLink({ clock, seed: seed++, ...settings }, deliver);

  // The client's end names an offer in a signal, and the server's end answers it.
  const serverLanes = {
    open(host) {
      let offer;
      return {
        signal(text) {
          offer = offers[Number(text)];
          offer.server = host;
          host.signal("answer");
          host.ready();
        },
        send(packet) {
          offer.route.sentDown.push(packet.slice());
          offer.down.send(packet);
        },
        close: () => offer?.down.close(),
      };
    },
  };
  const clientLanes = (route) => ({
    open(host) {
      const offer = {
        route,
        up: link(route.laneConditions.up, (packet) => offer.server?.receive(packet)),
        down: link(route.laneConditions.down, (packet) => host.receive(packet)),
      };
      route.lane = offer;
      host.signal(String(offers.push(offer) - 1));
      return {
        signal: () => host.ready(),
        send: (packet) => offer.up.send(packet),
        close: () => offer.up.close(),
      };
    },
  });

  const onError = (error) => errors.push(error);
  const context = contextOf({ clock, datagrams: serverLanes, onError, ...options });
  const hub = new Hub(context);
  await hub.lobby.open();

  /** One direction of a WebSocket: messages and the close, in order. */
  function stream(route) {
    const actions = [];
    const ordered = link({ ...route.conditions, ordered: true }, () => actions.shift()());
    const carry = (length, action) => {
      actions.push(action);
      ordered.send(new Uint8Array(length));
    };
    return Object.assign(ordered, { carry });
  }

  const webSocketOf = (route) =>
    class {
      binaryType = "blob";

      constructor(url) {
        const [up, down] = [stream(route), stream(route)];
        let listener;
        let isClosed = false;
        const closeClient = (code, reason) => {
          if (!isClosed) this.onclose({ code, reason });
          isClosed = true;
        };
        const abort = () => {
          listener?.closed(errorOfClose(1006, ""));
          closeClient(1006, "");
        };
        route.socket = { up, down, abort };
        this.send = (bytes) => up.carry(bytes.length, () => listener.message(bytes));
        this.close = (code, reason) => {
          up.carry(2, () => listener?.closed(errorOfClose(code, reason)));
          clock.schedule(0, () => closeClient(code, reason));
        };
        const socket = {
          bufferedBytes: 0,
          listen: (given) => (listener = given),
          send(message, done) {
            const bytes = context.wire.codec.encode(message);
            route.sentDown.push(bytes);
            down.carry(bytes.length, () => this.deliver(bytes));
            if (done) clock.schedule(0, done);
          },
          deliver: (bytes) => isClosed || this.onmessage({ data: bytes.slice().buffer }),
          close: (code, reason) => down.carry(2, () => closeClient(code, reason)),
        };
        up.carry(100, () => {
          if (route.offline) return closeClient(1006, "");
          const path = new URL(url).pathname.slice(1);
          const request = { headers: {} };
          hub.gateway.accept(socket, { protocol: "native", path, address: "virtual", request });
          down.carry(100, () => this.onopen());
        });
      }
    };

  /** Runs the clock until the condition holds. */
  async function until(condition, limitMs = 60_000) {
    const deadline = clock.now() + limitMs;
    while (!condition()) {
      if (clock.now() > deadline) throw new Error(`Not within ${limitMs} ms: ${condition}`);
      await clock.advanceAsync(10);
    }
  }

  /** Runs the clock until the promise settles. */
  async function settle(promise) {
    let done = false;
    promise.then(
      () => (done = true),
      () => (done = true),
    );
    await until(() => done);
    return promise;
  }

  /**
   * Connects a client. `socket` and `lane` are netsim conditions; without `lane` there is none.
   * `listen` is called in the turn in which `connect` resolves.
   */
  async function join({ socket = { delayMs: 10 }, lane, listen, ...more } = {}) {
    const route = new Route(socket, { up: lane, down: lane });
    const connected = connect("ws://virtual", {
      game: options.game,
      clock,
      WebSocket: webSocketOf(route),
      datagrams: lane ? clientLanes(route) : undefined,
      ...more,
    }).then((client) => {
      client.on("error", (error) => error.code === "LISTENER_FAILED" && errors.push(error.cause));
      listen?.(client);
      return client;
    });
    const client = await settle(connected);
    const room = hub.lobby.rooms.get(client.room);
    return { client, route, room, player: room?.players.get(client.id) };
  }

  return { clock, hub, resources: context.resources, errors, join, until, settle };
}
