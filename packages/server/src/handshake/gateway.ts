import { RaskError } from "@rask/connection";
import { Connection, type ConnectionParts } from "../net/connection.ts";
import type { Arrival, Socket } from "../net/socket.ts";
import { shuttingDown } from "../rooms/open-rooms.ts";
import { Handshake } from "./handshake.ts";
import { type HandshakeParts, Visitor } from "./visitor.ts";

/** Decides whether a new socket may even start its handshake. */
export class Gateway {
  readonly connections: Set<Connection> = new Set();
  readonly #connectionParts: ConnectionParts;
  readonly #parts: HandshakeParts;
  readonly #unfinished: Set<Visitor> = new Set();
  #isClosed: boolean = false;

  constructor(connectionParts: ConnectionParts, parts: HandshakeParts) {
    this.#connectionParts = connectionParts;
    this.#parts = parts;
  }

  accept(socket: Socket, arrival: Arrival): void {
    const connection = new Connection(
      this.#connectionParts,
      socket,
      arrival.address,
      this.connections,
    );
    let endCount: () => void;
    try {
      this.#check(arrival);
      endCount = this.#connectionParts.meter.beginHandshake(arrival.address, this.connections.size);
    } catch (error) {
      return connection.abort(error);
    }
    const visitor = new Visitor(this.#parts, connection, arrival, () => {
      this.#unfinished.delete(visitor);
      endCount();
    });
    this.#unfinished.add(visitor);
    new Handshake(visitor).start();
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.connections) connection.fail(shuttingDown());
    for (const visitor of this.#unfinished) visitor.finish();
  }

  #check({ protocol, request }: Arrival): void {
    const { origins, plainClients } = this.#parts.settings;
    const { origin } = request.headers;
    if (this.#isClosed) throw shuttingDown();
    // Only browsers send an origin, and only they cannot lie about it.
    if (origins && origin !== undefined && !origins.has(origin)) {
      throw new RaskError(
        "ORIGIN_REFUSED",
        "This page's origin is not among the server's origins.",
      );
    }
    if (protocol === "unknown" || (protocol === "plain" && !plainClients)) {
      throw new RaskError("UNSUPPORTED_PROTOCOL", "This server needs the subprotocol rask.1.");
    }
  }
}
