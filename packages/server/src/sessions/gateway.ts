import { RaskError } from "@rask/connection";
import { Connection, type ConnectionParts } from "../net/connection.ts";
import { HandshakeCount } from "../net/handshake-count.ts";
import type { Arrival, Socket } from "../net/socket.ts";
import { shuttingDown } from "../rooms/open-rooms.ts";
import { Handshake, type HandshakeParts } from "./handshake.ts";

/** Decides whether a new socket may even start its handshake. */
export class Gateway {
  readonly connections: Set<Connection> = new Set();
  readonly #connectionParts: ConnectionParts;
  readonly #parts: HandshakeParts;
  readonly #handshakes: HandshakeCount;
  readonly #unfinished: Set<Handshake> = new Set();
  #isClosed: boolean = false;

  constructor(connectionParts: ConnectionParts, parts: HandshakeParts) {
    this.#connectionParts = connectionParts;
    this.#parts = parts;
    this.#handshakes = new HandshakeCount(parts.settings.limits.maxHandshakesPerAddress);
  }

  accept(socket: Socket, arrival: Arrival): void {
    const { limits } = this.#parts.settings;
    const connection = new Connection(
      this.#connectionParts,
      socket,
      arrival.address,
      this.connections,
    );
    const refusal = this.#refusalOf(arrival);
    if (refusal) return connection.fail(refusal);
    const endCount = this.#handshakes.begin(arrival.address);
    if (!endCount) {
      const limit = `maxHandshakesPerAddress (${limits.maxHandshakesPerAddress})`;
      return connection.fail(new RaskError("TOO_MANY_HANDSHAKES", `This address is at ${limit}.`));
    }
    const handshake = new Handshake(this.#parts, connection, arrival, () => {
      this.#unfinished.delete(handshake);
      endCount();
    });
    this.#unfinished.add(handshake);
    handshake.start();
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.connections) connection.fail(shuttingDown());
    for (const handshake of this.#unfinished) handshake.finish();
  }

  #refusalOf({ protocol, request }: Arrival): RaskError | undefined {
    const { limits, origins, plainClients } = this.#parts.settings;
    const { origin } = request.headers;
    if (this.#isClosed) return shuttingDown();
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
    if (protocol === "unknown" || (protocol === "plain" && !plainClients)) {
      return new RaskError("UNSUPPORTED_PROTOCOL", "This server needs the subprotocol rask.1.");
    }
    return undefined;
  }
}
