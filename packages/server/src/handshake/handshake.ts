import { RaskError } from "@rask/connection";
import {
  closeReasonOf,
  HELLO,
  pathOfRoom,
  REDIRECT,
  REFUSAL,
  TO_JOIN,
  TO_JOIN_ON_TERMS,
  TO_LIST,
  TO_RESTART,
  TO_RESUME,
} from "@rask/connection/internal-server";
import type { Message } from "@rask/protocol-codec";
import type { Redirect } from "../lobby/room-finder.ts";
import type { Reader } from "../net/connection.ts";
import { plainStateOf } from "../sessions/plain-session.ts";
import { join } from "./join.ts";
import { list } from "./list.ts";
import { resume } from "./resume.ts";
import type { Hello, Visitor } from "./visitor.ts";

type Purpose = (visitor: Visitor, hello: Hello) => Promise<Redirect | undefined>;

const PURPOSES: Record<number, Purpose> = {
  [TO_JOIN]: join,
  [TO_JOIN_ON_TERMS]: join,
  [TO_RESUME]: resume,
  [TO_RESTART]: resume,
  [TO_LIST]: list,
};

/** Takes one connection from its first byte to a seat, a redirect, a listing or a refusal. */
export class Handshake implements Reader {
  readonly #visitor: Visitor;
  #hello: Hello | undefined;

  constructor(visitor: Visitor) {
    this.#visitor = visitor;
  }

  start(): void {
    const visitor = this.#visitor;
    visitor.connection.reader = this;
    if (visitor.arrival.protocol === "plain") this.#run(join(visitor, undefined));
  }

  receive(message: Message): void {
    const visitor = this.#visitor;
    if (visitor.arrival.protocol === "plain") {
      visitor.earlyState = plainStateOf(message);
      return;
    }
    if (this.#hello || message.opcode !== 255 || message.extOpcode !== HELLO.extOpcode) {
      throw new RaskError("BAD_MESSAGE", "A client must send one HELLO and wait for the answer.");
    }
    const hello = (this.#hello = visitor.parts.wire.unpack(HELLO, message.payload)[0]);
    const purpose = PURPOSES[hello.purpose];
    if (!purpose) {
      throw new RaskError("UNSUPPORTED_PROTOCOL", "This server does not know the HELLO's purpose.");
    }
    this.#run(purpose(visitor, hello));
  }

  ended(error: RaskError): void {
    this.#visitor.ended(error);
  }

  #run(work: Promise<Redirect | undefined>): void {
    work
      .then(
        (redirect) => redirect && this.#redirect(redirect),
        (error: unknown) => this.#refuse(error as RaskError),
      )
      .catch((error: unknown) => this.#visitor.connection.abort(error));
  }

  #redirect(redirect: Redirect): void {
    const { connection, parts } = this.#visitor;
    if (this.#hello) connection.socket.send(parts.wire.pack(REDIRECT, redirect));
    const address = pathOfRoom(redirect.url, redirect.room);
    // A shortened name would be another room, so one that does not fit is left out whole.
    const reason = closeReasonOf(address) === address ? address : redirect.url;
    connection.fail(new RaskError("WRONG_SERVER", reason));
  }

  #refuse(error: RaskError | undefined): never {
    const { connection, parts } = this.#visitor;
    if (error?.code !== "REFUSED" || !connection.isOpen) throw error;
    const { reason = "", message } = error;
    // A client that does not know the message would take its close code for a lost connection.
    if (!this.#hello?.knows.includes(REFUSAL.extOpcode))
      throw new RaskError("UNAUTHORIZED", message);
    connection.socket.send(parts.wire.pack(REFUSAL, { reason, message }));
    throw error;
  }
}
