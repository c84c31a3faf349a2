// @rask/testing, with what Rask's own tests want of each client: its room, its player and its bytes.
import * as defaultCodec from "@rask/protocol-codec";
import { createTestServer } from "@rask/testing";

/** The exceptions of game code fail the test, unless it `expectsErrors` and looks at `errors`. */
export async function virtualGame({ expectsErrors, ...options } = {}, seed = 1) {
  const errors = [];
  const onError = expectsErrors && ((error) => errors.push(error));
  const test = await createTestServer(options, { seed, ...(onError && { onError }) });
  const { server, clock, advance, until, cut } = test;

  /**
   * Connects a client. `socket` and `lane` are netsim conditions; without `lane` there is none.
   * `listen` is called before any notice. `received` gets every message that reaches the client.
   */
  async function join({ socket = { delayMs: 10 }, lane, listen, ...more } = {}) {
    const received = [];
    const codec = more.codec ?? options.codec ?? defaultCodec;
    const client = await test.connect({
      network: socket,
      ...(lane && { lane: "datagram", datagramNetwork: lane }),
      ...more,
      codec: { ...codec, decode: (bytes) => received.push(bytes) && codec.decode(bytes) },
    });
    listen?.(client);
    const room = server.rooms.get(client.room);
    const network = test.networkOf(client);
    return { client, network, received, room, player: room?.players.get(client.id) };
  }

  return { server, resources: server.resources, clock, advance, until, cut, errors, join };
}

/** Ends a WebSocket in a way that neither end notices. */
export function cutSilently({ websocket: { links } }) {
  links.outgoing.close();
  links.incoming.close();
}
