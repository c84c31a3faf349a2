import { RaskError } from "@rask/connection";
import type { Context } from "../context.ts";
import { type Lobby, shuttingDown } from "../rooms/matchmaker.ts";
import { Connection } from "../net/connection.ts";
import { HandshakeCount } from "../net/handshake-count.ts";
import { Handshake } from "./handshake.ts";
import type { Arrival, Socket } from "../net/socket.ts";

/** Decides whether a new socket may even start its handshake. */
export class Gateway {
  readonly connections: Set<Connection> = new Set();
  readonly #context: Context;
  readonly #lobby: Lobby;
  readonly #handshakes: HandshakeCount;
  readonly #unfinished: Set<Handshake> = new Set();

  constructor(context: Context, lobby: Lobby) {
    this.#context = context;
    this.#lobby = lobby;
    this.#handshakes = new HandshakeCount(context.limits.maxHandshakesPerAddress);
  }

  accept(socket: Socket, arrival: Arrival): void {
    const context = this.#context;
    const connection = new Connection(context, socket, arrival.address, this.connections);
    const refusal = this.#refusalOf(arrival);
    if (refusal) return connection.fail(refusal);
    const endCount = this.#handshakes.begin(arrival.address);
    if (!endCount) {
      const limit = `maxHandshakesPerAddress (${context.limits.maxHandshakesPerAddress})`;
      return connection.fail(new RaskError("TOO_MANY_HANDSHAKES", `This address is at ${limit}.`));
    }
    const handshake = new Handshake(context, this.#lobby, connection, arrival, () => {
      this.#unfinished.delete(handshake);
      endCount();
    });
    this.#unfinished.add(handshake);
    handshake.start();
  }

  close(): void {
    for (const connection of this.connections) connection.fail(shuttingDown());
    for (const handshake of this.#unfinished) handshake.finish();
  }

  #refusalOf({ protocol, request }: Arrival): RaskError | undefined {
    const { limits, origins, options } = this.#context;
    const { origin } = request.headers;
    if (this.connections.size > limits.maxConnections) {
      const limit = `maxConnections (${limits.maxConnections})`;
      return new RaskError("SERVER_FULL", `The server is at ${limit}.`);
    }
    // Only browsers send an origin, and only they cannot lie about it.
    if (origins && origin !== undefined && !origins.has(origin)) {
      return new RaskError(
        "ORIGIN_REFUSED",
        "This page's origin is not among the server's origins.",
      );
    }
    if (
      protocol === "unknown" ||
      (protocol === "plain" && !(options.plainClients ?? !options.game))
    ) {
      return new RaskError("UNSUPPORTED_PROTOCOL", "This server needs the subprotocol rask.1.");
    }
    return undefined;
  }
}
