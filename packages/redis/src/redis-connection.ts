import type { TLSSocket } from "node:tls";
import { Redis } from "ioredis";
import { missingRights } from "./access-check.ts";
import { ClusterError } from "./cluster-error.ts";
import type { Settings } from "./options.ts";
import { Watchdog } from "./watchdog.ts";

type Failure = { code?: string; message?: string; command?: { name: string } };

/** One connection to Redis. It reconnects by itself, and never holds a command back or repeats it. */
export class RedisConnection {
  /** For its events. Commands go through `run`. */
  readonly client: Redis;
  readonly #settings: Settings;
  readonly #handshake = new Watchdog(() => this.#giveUp());
  /** Why the connection last failed. */
  #failure: ClusterError | undefined;
  /** The client would carry on in database 0, which may be another game's. */
  #selectFailure: ClusterError | undefined;

  constructor(settings: Settings) {
    const { url, tls, timeoutMs, heartbeatMs } = (this.#settings = settings);
    const host = url.hostname.replace(/^\[|\]$/g, "");
    this.client = new Redis({
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      tls: tls && { servername: /^[\d.]+$|:/.test(host) ? undefined : host, ...tls },
      protocol: 2,
      lazyConnect: true,
      disableClientInfo: true,
      enableReadyCheck: false,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      maxRetriesPerRequest: 0,
      // The client's own timeouts take a stall of this process for one of Redis.
      connectTimeout: 0,
      disconnectTimeout: 100,
      // No back-off: a server has to be back within two heartbeats of Redis.
      retryStrategy: () => heartbeatMs / 2,
      // After a failover the old primary is a replica, and its name points to the new one.
      reconnectOnError: ({ message }) => message.includes("READONLY"),
    });
    this.client.on("connecting", () => this.#handshake.start(Math.max(timeoutMs, 2000)));
    this.client.on("connect", () => {
      // The client listens for one error, but a TLS socket can fail in writing and again in reading.
      this.client.stream.on("error", () => {});
      this.#handshake.start(timeoutMs);
      this.#selectFailure = undefined;
    });
    this.client.on("error", (error: Failure) => {
      this.#failure = this.#explain(error);
      if (error.command?.name === "select") this.#selectFailure = this.#failure;
    });
    this.client.on("ready", () => {
      this.#handshake.stop();
      this.#failure = undefined;
    });
  }

  /** Resolves when the first attempt is over, whichever way it went. */
  async connect(): Promise<void> {
    await this.client.connect().catch(() => {});
  }

  /** Calls `command` only if it can be sent. Without a reply in time, the connection starts anew. */
  async run<Result>(command: (client: Redis) => Promise<Result>): Promise<Result> {
    if (this.client.status !== "ready") throw this.failure;
    if (this.#selectFailure) {
      if (this.#selectFailure.code !== "REDIS_DENIED") this.client.disconnect(true);
      throw this.#selectFailure;
    }
    const reply = command(this.client);
    const watchdog = new Watchdog(() => this.#giveUp());
    watchdog.start(this.#settings.timeoutMs);
    try {
      return await reply;
    } catch (error) {
      // A command that ends with its connection does not say why.
      throw this.#failure ?? this.#explain(error as Failure);
    } finally {
      watchdog.stop();
    }
  }

  /** Why it is not connected. */
  get failure(): ClusterError {
    return this.#failure ?? this.#explain({});
  }

  close(): void {
    this.#handshake.stop();
    this.client.disconnect();
  }

  #giveUp(): void {
    this.client.stream?.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" }));
  }

  /** Only a code is taken from the client's error: its text and fields can repeat a password or a message. */
  #explain({ code, message = "", command }: Failure): ClusterError {
    const reason = code ?? /^[A-Z]{3,}\b/.exec(message)?.[0] ?? "no answer";
    if (/^(WRONGPASS|NOAUTH|DENIED)$/.test(reason)) {
      return this.denied(`denied access (${reason}). Check the user and password in url`);
    }
    if (code && code === `${(this.client.stream as TLSSocket | undefined)?.authorizationError}`) {
      return this.denied(`has a certificate that is not trusted (${code}). Check its name and CA`);
    }
    if (code?.startsWith("ERR_SSL_")) {
      return this.denied(`refused TLS (${code}). Check the port and the client's certificate`);
    }
    const missing = missingRights([[command?.name.toUpperCase() ?? "the script", message]]);
    if (missing) return this.denied(missing);
    if (command?.name === "select" && reason === "ERR") {
      return this.denied("lacks the database in url");
    }
    const { url, tls } = this.#settings;
    // Under TLS 1.3 that refusal comes after the handshake, and looks like any other reset or close.
    const hint =
      tls && /^(ECONNRESET|EPIPE|no answer)$/.test(reason)
        ? ", or wants a client's certificate"
        : "";
    return new ClusterError(
      "REDIS_UNAVAILABLE",
      `Redis at ${url.host} is unavailable (${reason})${hint}. No room can open until it is back.`,
    );
  }

  denied(problem: string): ClusterError {
    return new ClusterError("REDIS_DENIED", `Redis at ${this.#settings.url.host} ${problem}.`);
  }
}
