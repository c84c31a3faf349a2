import { type LaneName, RaskError } from "@rask/connection";
import {
  asRaskError,
  CATALOG_HELD,
  isResumable,
  ROLLED_BACK,
  SAVED,
} from "@rask/connection/internal-client";
import type { Message } from "@rask/protocol-codec";
import type { Schema } from "@rask/replication/internal-client";
import type { Client } from "../client.ts";
import { Alarm } from "../net/alarm.ts";
import { attemptToResume } from "../net/resume-attempts.ts";
import type { Settings, Welcome } from "../net/settings.ts";
import { readingError, type Socket } from "../net/socket.ts";
import { NativeSession } from "./native-session.ts";
import { PlainSession } from "./plain-session.ts";
import type { SeatParts, Session } from "./session.ts";

export interface ReconnectorHost extends SeatParts {
  laneChanged(lane: LaneName): void;
  statusChanged(cause?: RaskError): void;
  /** The room has been restored. It runs no game code, and returns what does. */
  renew(welcome: Welcome, schema: Schema, isRollback: boolean): () => void;
}

/** A timer that is this late is being throttled, as in a hidden tab. */
const THROTTLED_MS = 50;
/** How soon to look again when something waits for the budget or the pace. */
const RETRY_MS = 8;
/** How long a close waits for its events to be acknowledged, and then for the socket. */
const LINGER_MS = 5000;
const CLOSE_MS = 2000;

/** Keeps a client connected to its seat: one session after another, until it is closed. */
export class Reconnector {
  status: Client["status"] = "connected";
  lane: LaneName = "websocket";
  readonly #settings: Settings;
  readonly #host: ReconnectorHost;
  readonly #alarm: Alarm;
  #socket: Socket;
  #session: Session | undefined;
  #attempts: number = 0;
  #flushQueued: boolean = false;
  #closing: Promise<void> | undefined;
  /** Stops the wait for the first turn, or the attempts to reconnect. */
  #stop: (reason: RaskError) => void;

  constructor(settings: Settings, socket: Socket, host: ReconnectorHost) {
    this.#settings = settings;
    this.#host = host;
    this.#socket = socket;
    this.#alarm = new Alarm(settings.clock, () => this.flush());
    // The socket holds its messages for one turn, so that the caller of `connect` can listen.
    this.#stop = settings.clock.schedule(0, () => this.#listen());
    this.#session = this.#sessionOn(socket, settings.welcome);
  }

  /** Flushes when the caller is done, so that all it sends shares a packet. */
  flushSoon(): void {
    const { options, clock } = this.#settings;
    if (!this.#session || this.#flushQueued) return;
    // A clock that was given may be virtual, and run many timers before any microtask.
    if (options.clock) return this.#alarm.by(clock.now());
    this.#flushQueued = true;
    queueMicrotask(() => {
      this.#flushQueued = false;
      this.flush();
    });
  }

  flush(): void {
    try {
      const nowMs = this.#settings.clock.now();
      this.#session?.flush(nowMs);
      const wakeAt = this.#session?.wakeAt(nowMs) ?? Infinity;
      this.#alarm.by(wakeAt > nowMs ? wakeAt : nowMs + RETRY_MS);
    } catch (error) {
      this.#fail(asRaskError(error, "CLIENT_ERROR"));
    }
  }

  get isClosing(): boolean {
    return !!this.#closing || this.status === "closed";
  }

  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    let done!: () => void;
    // Set before any listener runs, since one may call back in.
    this.#closing = new Promise((resolve) => (done = resolve));
    const { clock } = this.#settings;
    const deadline = clock.now() + LINGER_MS;
    // A server that is sent too much leaves packets unread, so sending once is not enough.
    const linger = (): void => {
      const waits = this.#session && !this.#host.sender.isAllAcknowledged;
      if (waits && clock.now() < deadline) clock.schedule(RETRY_MS, linger);
      else this.#hangUp(done);
    };
    linger();
    return this.#closing;
  }

  #hangUp(done: () => void): void {
    const { clock } = this.#settings;
    const reason = new RaskError("CLOSED", "The client has closed.");
    const [session, socket] = [this.#session, this.#socket];
    const finish = (): void => {
      if (session && !session.drain(clock.now())) return void clock.schedule(RETRY_MS, finish);
      session?.close?.();
      socket.close(reason);
      void socket.closed.then(clock.schedule(CLOSE_MS, done)).then(done);
    };
    this.#session = undefined;
    socket.listen(undefined);
    finish();
    this.#ended(reason);
  }

  #sessionOn(socket: Socket, welcome: Welcome): Session {
    const settings = this.#settings;
    if (settings.options.protocol === "plain")
      return new PlainSession(settings, socket, this.#host);
    return new NativeSession(settings, socket, welcome, this.#host, {
      receive: (datagram) => {
        try {
          this.#receive(settings.wire.decode(datagram), true);
        } catch (error) {
          this.#fail(readingError(error));
        }
      },
      changed: () => {
        const lane = this.#session?.lane ?? "websocket";
        this.flushSoon();
        if (lane !== this.lane) this.#host.laneChanged((this.lane = lane));
      },
    });
  }

  #listen(): void {
    this.#socket.listen({
      receive: (message) => this.#receive(message, false),
      ended: (error) => this.#ended(error),
    });
    this.flushSoon();
  }

  #receive(message: Message, onLane: boolean): void {
    const nowMs = this.#settings.clock.now();
    this.#session?.receive(message, onLane, nowMs);
    // Messages still arrive in a hidden tab, so they do the work of its timers.
    if (this.#alarm.isOverdue(nowMs, THROTTLED_MS)) this.#alarm.stop();
    else if (this.#session) return this.#alarm.by(this.#session.wakeAt(nowMs));
    this.flush();
  }

  #fail(error: RaskError): void {
    this.#socket.listen(undefined);
    this.#socket.close(error);
    this.#ended(error);
  }

  #ended(error: RaskError): void {
    if (this.status === "closed") return;
    const { options, welcome } = this.#settings;
    const session = this.#session;
    const goesOn = error.code === "SHUTDOWN" && welcome.capabilities.has(SAVED.name);
    const resumes =
      (goesOn || isResumable(error)) && welcome.resumeMs > 0 && options.reconnect !== false;
    this.status = resumes ? "reconnecting" : "closed";
    this.#session = undefined;
    this.#alarm.stop();
    this.#stop(error);
    if (resumes) this.#resume(session?.movedTo);
    session?.close?.();
    if (!resumes || this.status === "reconnecting") this.#host.statusChanged(error);
  }

  #resume(movedTo: string | undefined): void {
    const { wire, hello } = this.#settings;
    const { received } = this.#host.receiver;
    const held = wire.bytesOf(CATALOG_HELD, this.#host.downloads.manifest.held);
    const capabilities = new Map(hello.capabilities).set(CATALOG_HELD.name, held);
    this.#stop = attemptToResume(this.#settings, {
      url: movedTo ?? this.#socket.url,
      isMoved: !!movedTo,
      nextAttempt: () => ({ received, attempt: ++this.#attempts, capabilities }),
      resumed: (...answer) => this.#resumed(...answer),
      failed: (cause) => this.#ended(cause),
    });
  }

  #resumed(socket: Socket, welcome: Welcome, schema: Schema): void {
    const standing = this.#settings.wire.capability(welcome.capabilities, SAVED);
    this.#stop = () => {};
    this.#socket = socket;
    if (welcome.tickRate !== this.#settings.welcome.tickRate) {
      const message = "The room goes on at another tickRate. Reload the page.";
      // With this code, the server keeps the seat for the reloaded page.
      socket.close(new RaskError("TIMEOUT", message));
      return this.#ended(new RaskError("GAME_MISMATCH", message));
    }
    const announce = standing && this.#host.renew(welcome, schema, standing === ROLLED_BACK);
    this.#session = this.#sessionOn(socket, welcome);
    this.status = "connected";
    this.#host.statusChanged();
    if (announce) announce();
    this.#listen();
  }
}
