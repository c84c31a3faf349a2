import { type Clock, RaskError } from "@rask/connection";
import {
  checkRoomName,
  closeReasonOf,
  DEFINITION,
  type Extension,
  HELLO,
  isBadInput,
  pathOfRoom,
  type Payload,
  REDIRECT,
  ROOMS,
  TO_JOIN,
  TO_LIST,
  TO_RESTART,
  type Wire,
} from "@rask/connection/internal-server";
import { definitionJson } from "@rask/replication/internal-server";
import { BitReader, type Message } from "@rask/protocol-codec";
import type { PlayerState } from "@rask/replication";
import type { Connection, Reader } from "../net/connection.ts";
import type { Arrival } from "../net/socket.ts";
import { startTimeout } from "../net/timeout.ts";
import type { ServerOptions } from "../options.ts";
import type { Reporter } from "../reporter.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import type { Matchmaker, Redirect } from "../rooms/matchmaker.ts";
import { parseMatch } from "../rooms/metadata.ts";
import { isGeneratedName } from "../rooms/seat-search.ts";
import type { Seat } from "../rooms/seat.ts";
import type { Session } from "../rooms/session.ts";
import type { Settings } from "../settings.ts";
import { plainStateOf } from "./plain-session.ts";

type Hello = Payload<typeof HELLO>;

export interface HandshakeParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly wire: Wire;
  readonly reporter: Reporter;
  readonly matchmaker: Matchmaker;
  readonly authenticate: ServerOptions["authenticate"];
  /** A plain client has no HELLO. */
  openSession(connection: Connection, seat: Seat, hello: Hello | undefined): Session;
}

/** The most code points that Unicode's normal form turns into one. */
const MAX_DECOMPOSITION = 4;

/** Takes one connection from its first byte to a seat, a redirect, a listing or a refusal. */
export class Handshake implements Reader {
  readonly #parts: HandshakeParts;
  readonly #connection: Connection;
  readonly #arrival: Arrival;
  readonly #endCount: () => void;
  #cancelTimeout: (() => void) | undefined;
  #cancelWait: (() => void) | undefined;
  #greeted: boolean = false;
  #authenticating: boolean = false;
  /** A plain client cannot know when it is admitted, so its newest state is kept until then. */
  #earlyState: PlayerState | undefined;

  constructor(
    parts: HandshakeParts,
    connection: Connection,
    arrival: Arrival,
    endCount: () => void,
  ) {
    this.#parts = parts;
    this.#connection = connection;
    this.#arrival = arrival;
    this.#endCount = endCount;
  }

  start(): void {
    const { clock, settings } = this.#parts;
    const { limits } = settings;
    this.#connection.reader = this;
    this.#cancelTimeout = startTimeout(clock, limits.handshakeMs, () => {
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
    const [hello] = this.#parts.wire.unpack(HELLO, message.payload);
    if (hello.purpose > TO_LIST) {
      throw new RaskError("UNSUPPORTED_PROTOCOL", "This server does not know the HELLO's purpose.");
    }
    if (hello.purpose === TO_LIST) return this.#run(this.#list(hello));
    const { schema } = this.#parts.settings;
    if (hello.fingerprint !== schema.fingerprint) return this.#run(this.#refuseGame());
    this.#run(hello.purpose === TO_JOIN ? this.#join(hello) : this.#resume(hello));
  }

  /** Hanging up does not stop `authenticate`, so the call goes on counting against the address. */
  ended(): void {
    if (!this.#authenticating) this.finish();
  }

  finish(): void {
    this.#cancelTimeout?.();
    this.#cancelWait?.();
    this.#endCount();
  }

  #run(work: Promise<Redirect | undefined>): void {
    work
      .then((redirect) => redirect && this.#redirect(redirect))
      .catch((error: unknown) => this.#connection.abort(error));
  }

  /** Never ends if the connection does. */
  #wait(waitMs: number): Promise<void> {
    return new Promise(
      (resolve) => (this.#cancelWait = this.#parts.clock.schedule(waitMs, resolve)),
    );
  }

  async #join(hello: Hello | undefined): Promise<Redirect | undefined> {
    const connection = this.#connection;
    const name = this.#roomName();
    const match = parseMatch(hello?.match ?? "");
    const params = this.#paramsOf(hello);
    const token = hello ? hello.token : this.#arrival.token;
    connection.meter.checkSeats();
    const waitMs = connection.meter.joinWaitMs();
    if (waitMs > 0) await this.#wait(waitMs);
    const firstUser = await this.#authenticate(token, name);

    const usersByRoom = new Map<string, unknown>();
    const mayEnter = (room: string): Promise<boolean> =>
      this.#authenticate(token, room).then(
        (user) => !!usersByRoom.set(room, user),
        () => false,
      );
    const take = (room: LiveRoom): void => {
      const user = usersByRoom.get(room.name) ?? firstUser;
      const meter = connection.meter.newSeat();
      const seat = room.reserve({ user, params, plain: !hello, meter });
      this.finish();
      connection.meter.entered(room.world.records.size);
      room.roster.admit(seat, () => this.#parts.openSession(connection, seat, hello));
      meter.replaceKeptSeat();
      if (this.#earlyState) seat.own.receiveFields(this.#earlyState);
    };
    return this.#parts.matchmaker.place({
      name,
      match,
      mayEnter: this.#parts.authenticate && mayEnter,
      take,
      isWaiting: () => connection.isOpen,
    });
  }

  /** The secret is the credential. A login token may have expired during the game. */
  async #resume(hello: Hello): Promise<Redirect | undefined> {
    const { meter } = this.#connection;
    const restart = hello.purpose === TO_RESTART;
    const known = this.#parts.matchmaker.roomHere(hello.room)?.seatOf(hello.secret);
    const waitMs = meter.resumeWaitMs(known?.meter, restart);
    if (waitMs > 0) await this.#wait(waitMs);

    const room = this.#parts.matchmaker.roomHere(hello.room);
    const seat = room?.seatOf(hello.secret);
    if (seat) {
      seat.key.turn(hello.secret, hello.attempt, restart);
      if (restart) meter.entered(seat.room.world.records.size);
      this.finish();
      seat.resume(restart, () => this.#parts.openSession(this.#connection, seat, hello));
      return undefined;
    }
    const redirect = room
      ? undefined
      : await this.#parts.matchmaker.find(this.#checkName(hello.room));
    if (redirect) return redirect;
    throw new RaskError("SEAT_GONE", room ? "The seat was not kept." : "The game is gone.");
  }

  async #list(hello: Hello): Promise<undefined> {
    const match = parseMatch(hello.match);
    await this.#publish(async () => {
      await this.#authenticate(hello.token, undefined);
      const rooms = (await this.#parts.matchmaker.list(match)).map((room) => ({
        ...room,
        locked: +room.locked,
        metadata: JSON.stringify(room.metadata),
      }));
      return this.#parts.wire.pack(ROOMS, rooms);
    });
    this.#connection.fail(new RaskError("CLOSED", "The list is complete."));
  }

  #redirect(redirect: Redirect): void {
    const { socket } = this.#connection;
    if (this.#arrival.protocol === "native") socket.send(this.#parts.wire.pack(REDIRECT, redirect));
    const address = pathOfRoom(redirect.url, redirect.room);
    // A shortened name would be another room, so one that does not fit is left out whole.
    const reason = closeReasonOf(address) === address ? address : redirect.url;
    this.#connection.fail(new RaskError("WRONG_SERVER", reason));
  }

  async #authenticate(token: string | undefined, room: string | undefined): Promise<unknown> {
    const { authenticate, reporter } = this.#parts;
    if (!authenticate) return undefined;
    const { request, address } = this.#arrival;
    this.#authenticating = true;
    try {
      const user = await authenticate({
        token: token || undefined,
        room,
        request,
        address,
      });
      if (user !== undefined && user !== null && user !== false) return user;
    } catch (error) {
      // The error's message and fields may quote the token.
      reporter.logger.warn(
        { address, error: error instanceof Error && error.name },
        "authenticate threw.",
      );
    } finally {
      this.#authenticating = false;
      if (!this.#connection.isOpen) this.finish();
    }
    throw new RaskError("UNAUTHORIZED", "The server did not accept this client.");
  }

  /** A client that can adapt to the definition comes back with its fingerprint. */
  async #refuseGame(): Promise<never> {
    const { settings, wire } = this.#parts;
    if (settings.admitOutdated) {
      await this.#publish(() => wire.pack(DEFINITION, definitionJson(settings.schema.game)));
    }
    const advice = "Give both the same `game`, or reload the page.";
    throw new RaskError(
      "GAME_MISMATCH",
      `Client and server have different game definitions. ${advice}`,
    );
  }

  /** Sends what anyone may ask for, at the pace of listings. */
  async #publish(make: () => Extension | Promise<Extension>): Promise<void> {
    const { meter, socket } = this.#connection;
    const waitMs = meter.listingWaitMs();
    if (waitMs > 0) await this.#wait(waitMs);
    const message = await make();
    meter.listed(message.payload.length);
    socket.send(message);
  }

  #paramsOf(hello: Hello | undefined): Record<string, unknown> {
    const { params } = this.#parts.settings.schema;
    if (!hello) return params.toFields(params.store({}, false));
    try {
      const reader = new BitReader(hello.params);
      const values = params.read(reader);
      reader.end();
      return params.toFields(values);
    } catch (cause) {
      if (!isBadInput(cause)) throw cause;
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
    const { maxRoomNameLength } = this.#parts.settings.limits;
    // Normalizing a long run of accents takes quadratic time. What is cut here stays too long.
    const cut = [...name].slice(0, MAX_DECOMPOSITION * maxRoomNameLength + 1).join("");
    return checkRoomName(cut, maxRoomNameLength);
  }
}
