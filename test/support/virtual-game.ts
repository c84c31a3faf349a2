// @rask/testing, with what Rask's own tests want of each client: its room, its player and its bytes.
import { HELLO, STATE_FORMATS, Wire } from "@rask/connection/internal-client";
import * as defaultCodec from "@rask/protocol-codec";
import { createTestServer } from "@rask/testing";

/** A codec with which a client offers no state format, and so gets the first. */
function offeringNone(codec) {
  const wire = new Wire(defaultCodec, defaultCodec.BitReader, defaultCodec.BitWriter);
  function encode(message) {
    if (message.extOpcode !== HELLO.extOpcode) return codec.encode(message);
    const [hello] = wire.unpack(HELLO, message.payload);
    hello.capabilities.delete(STATE_FORMATS.name);
    return codec.encode(wire.pack(HELLO, hello));
  }
  return { ...codec, encode };
}

/** The exceptions of game code fail the test, unless it `expectsErrors` and looks at `errors`. */
export async function virtualGame({ expectsErrors, ...options } = {}, seed = 1) {
  const errors = [];
  const onError = expectsErrors && ((error) => errors.push(error));
  const test = await createTestServer(options, { seed, ...(onError && { onError }) });
  const { server, clock, advance, until, cut } = test;

  /**
   * Connects a client. `socket` and `lane` are netsim conditions; without `lane` there is none.
   * `listen` is called before any notice. `received` gets every message that reaches the client.
   * With `format: "v1"` it is sent the first state format.
   */
  async function join({ socket = { delayMs: 10 }, lane, listen, format, ...more } = {}) {
    const received = [];
    const given = more.codec ?? options.codec ?? defaultCodec;
    const codec = format === "v1" ? offeringNone(given) : given;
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
