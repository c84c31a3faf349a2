import {
  checkRoomName,
  closeReasonOf,
  HELLO,
  pathOfRoom,
  type Payload,
  RaskError,
  REDIRECT,
  ROOMS,
  TO_JOIN,
  TO_LIST,
  TO_RESTART,
} from "@rask/connection/internal";
import { BitReader, type Message } from "@rask/protocol-codec";
import type { PlayerState } from "@rask/replication";
import type { Context } from "../context.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import { isGeneratedName, type Lobby, type Redirect } from "../rooms/matchmaker.ts";
import { parseMatch } from "../rooms/metadata.ts";
import { NativeSession } from "./native-session.ts";
import { PlainSession, plainStateOf } from "./plain-session.ts";
import type { Connection, Reader } from "../net/connection.ts";
import type { Arrival } from "../net/socket.ts";

type Hello = Payload<typeof HELLO>;

/** The most code points that Unicode's normal form turns into one. */
const MAX_DECOMPOSITION = 4;

/** Takes one connection from its first byte to a seat, a redirect, a listing or a refusal. */
export class Handshake implements Reader {
  readonly #context: Context;
  readonly #lobby: Lobby;
  readonly #connection: Connection;
  readonly #arrival: Arrival;
  readonly #endCount: () => void;
  #cancelTimeout: (() => void) | undefined;
  #greeted: boolean = false;
  #authenticating: boolean = false;
  /** A plain client cannot know when it is admitted, so its newest state is kept until then. */
  #earlyState: PlayerState | undefined;

  constructor(
    context: Context,
    lobby: Lobby,
    connection: Connection,
    arrival: Arrival,
    endCount: () => void,
  ) {
    this.#context = context;
    this.#lobby = lobby;
    this.#connection = connection;
    this.#arrival = arrival;
    this.#endCount = endCount;
  }

  start(): void {
    const { clock, limits } = this.#context;
    this.#connection.reader = this;
    this.#cancelTimeout = clock.schedule(limits.handshakeMs, () => {
      const message = `The client was not admitted within handshakeMs (${limits.handshakeMs}).`;
      this.#connection.fail(new RaskError("HANDSHAKE_TIMEOUT", message));
      this.finish();
    });
    if (this.#arrival.protocol === "plain") this.#run(this.#join(undefined));
  }

  receive(message: Message): void {
    if (this.#arrival.protocol === "plain") {
      this.#earlyState = plainStateOf(message);
      return;
    }
    if (this.#greeted || message.opcode !== 255 || message.extOpcode !== HELLO.extOpcode) {
      throw new RaskError("BAD_MESSAGE", "A client must send one HELLO and wait for the answer.");
    }
    this.#greeted = true;
    const [hello] = this.#context.wire.unpack(HELLO, message.payload);
    if (hello.purpose > TO_LIST) {
      throw new RaskError("UNSUPPORTED_PROTOCOL", "This server does not know the HELLO's purpose.");
    }
    if (hello.purpose === TO_LIST) return this.#run(this.#list(hello));
    this.#run(hello.purpose === TO_JOIN ? this.#join(hello) : this.#resume(hello));
  }

  /** Hanging up does not stop `authenticate`, so the call goes on counting against the address. */
  ended(): void {
    if (!this.#authenticating) this.finish();
  }

  finish(): void {
    this.#cancelTimeout?.();
    this.#endCount();
  }

  #run(work: Promise<Redirect | undefined>): void {
    work
      .then((redirect) => redirect && this.#redirect(redirect))
      .catch((error: unknown) => {
        if (error instanceof RaskError) return this.#connection.fail(error);
        this.#context.report(error, "A handshake failed.");
        this.#connection.fail(
          new RaskError("SERVER_ERROR", "The server could not admit the client."),
        );
      });
  }

  async #join(hello: Hello | undefined): Promise<Redirect | undefined> {
    const context = this.#context;
    const connection = this.#connection;
    const name = this.#roomName();
    const match = parseMatch(hello?.match ?? "");
    if (hello) this.#checkGame(hello);
    const params = this.#paramsOf(hello);
    const user = await this.#authenticate(hello ? hello.token : this.#arrival.token, name);

    const take = (room: LiveRoom): void => {
      const seat = room.reserve({ user, params, plain: !hello });
      this.finish();
      seat.session = hello
        ? new NativeSession(context, connection, seat, hello)
        : new PlainSession(context, connection, seat);
      room.admit(seat);
      if (this.#earlyState) seat.own.receiveFields(this.#earlyState);
    };
    return this.#lobby.place({ name, match, take, isWaiting: () => connection.isOpen });
  }

  /** The secret is the credential. A login token may have expired during the game. */
  async #resume(hello: Hello): Promise<Redirect | undefined> {
    this.#checkGame(hello);
    const room = this.#lobby.rooms.get(hello.room);
    const seat = room?.seatOf(hello.secret);
    if (seat) {
      const restart = hello.purpose === TO_RESTART;
      seat.key.turn(hello.secret, hello.attempt, restart);
      this.finish();
      seat.resume(restart, () => {
        return new NativeSession(this.#context, this.#connection, seat, hello);
      });
      return undefined;
    }
    const redirect = room ? undefined : await this.#lobby.find(this.#checkName(hello.room));
    if (redirect) return redirect;
    throw new RaskError("SEAT_GONE", room ? "The seat was not kept." : "The game is gone.");
  }

  async #list(hello: Hello): Promise<undefined> {
    const match = parseMatch(hello.match);
    await this.#authenticate(hello.token, undefined);
    const rooms = (await this.#lobby.list(match)).map((room) => ({
      ...room,
      locked: +room.locked,
      metadata: JSON.stringify(room.metadata),
    }));
    this.#connection.socket.send(this.#context.wire.pack(ROOMS, rooms));
    this.#connection.fail(new RaskError("CLOSED", "The list is complete."));
  }

  #redirect(redirect: Redirect): void {
    const { socket } = this.#connection;
    if (this.#arrival.protocol === "native")
      socket.send(this.#context.wire.pack(REDIRECT, redirect));
    const address = pathOfRoom(redirect.url, redirect.room);
    // A shortened name would be another room, so one that does not fit is left out whole.
    const reason = closeReasonOf(address) === address ? address : redirect.url;
    this.#connection.fail(new RaskError("WRONG_SERVER", reason));
  }

  async #authenticate(token: string | undefined, room: string | undefined): Promise<unknown> {
    const { options, logger } = this.#context;
    if (!options.authenticate) return undefined;
    const { request, address } = this.#arrival;
    this.#authenticating = true;
    try {
      const user = await options.authenticate({
        token: token || undefined,
        room,
        request,
        address,
      });
      if (user !== undefined && user !== null && user !== false) return user;
    } catch (error) {
      // The error's message and fields may quote the token.
      logger.warn({ address, error: error instanceof Error && error.name }, "authenticate threw.");
    } finally {
      this.#authenticating = false;
      if (!this.#connection.isOpen) this.finish();
    }
    throw new RaskError("UNAUTHORIZED", "The server did not accept this client.");
  }

  #checkGame({ fingerprint }: Hello): void {
    if (fingerprint === this.#context.schema.fingerprint) return;
    const advice = "Give both the same `game`, or reload the page.";
    throw new RaskError(
      "GAME_MISMATCH",
      `Client and server have different game definitions. ${advice}`,
    );
  }

  #paramsOf(hello: Hello | undefined): Record<string, unknown> {
    const { params } = this.#context.schema;
    if (!hello) return params.toFields(params.store({}, false));
    try {
      const reader = new BitReader(hello.params);
      const values = params.read(reader);
      reader.end();
      return params.toFields(values);
    } catch (cause) {
      throw new RaskError("BAD_MESSAGE", "The join parameters are malformed.", { cause });
    }
  }

  #roomName(): string | undefined {
    const { path } = this.#arrival;
    let name: string;
    try {
      name = decodeURIComponent(path);
    } catch {
      throw new RaskError("BAD_ROOM_NAME", "The path is not percent-encoded UTF-8.");
    }
    return name === "" ? undefined : this.#checkName(name);
  }

  #checkName(name: string): string {
    if (isGeneratedName(name)) return name;
    const { maxRoomNameLength } = this.#context.limits;
    // Normalizing a long run of accents takes quadratic time. What is cut here stays too long.
    const cut = [...name].slice(0, MAX_DECOMPOSITION * maxRoomNameLength + 1).join("");
    return checkRoomName(cut, maxRoomNameLength);
  }
}
