import type { TLSSocket } from "node:tls";
import { Redis } from "ioredis";
import { ACCESS_CHECK, type FailedCommand, missingRights } from "./access-check.ts";
import { ClusterError } from "./cluster-error.ts";
import type { Settings } from "./options.ts";
import { type Reply, type Report, SCRIPT } from "./script.ts";
import { Watchdog } from "./watchdog.ts";

type Client = Redis & { report(text: string): Promise<Reply> };
type Failure = { code?: string; message?: string; command?: { name: string } };

/** The hash of no script. */
const NO_SCRIPT = "0".repeat(40);

/** The connection to Redis. It reconnects by itself, and never holds a report back for later. */
export class RedisLink {
  readonly #settings: Settings;
  readonly #client: Client;
  readonly #watchdog = new Watchdog(() => {
    this.#client.stream?.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" }));
  });
  /** Why the connection last failed. */
  #failure: ClusterError | undefined;
  /** The client would carry on in database 0, which may be another game's. */
  #selectFailure: ClusterError | undefined;
  #isChecked = false;

  constructor(settings: Settings, onReady: () => void) {
    const { url, tls, timeoutMs, heartbeatMs } = (this.#settings = settings);
    const host = url.hostname.replace(/^\[|\]$/g, "");
    this.#client = new Redis({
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
      maxRetriesPerRequest: 0,
      // The client's own timeouts take a stall of this process for one of Redis.
      connectTimeout: 0,
      disconnectTimeout: 100,
      // No back-off: a server has to be back within two heartbeats of Redis.
      retryStrategy: () => heartbeatMs / 2,
      // After a failover the old primary is a replica, and its name points to the new one.
      reconnectOnError: ({ message }) => message.includes("READONLY"),
      scripts: { report: { lua: SCRIPT, numberOfKeys: 0 } },
    }) as Client;
    this.#client.on("connecting", () => this.#watchdog.start(Math.max(timeoutMs, 2000)));
    this.#client.on("connect", () => {
      // The client listens for one error, but a TLS socket can fail in writing and again in reading.
      this.#client.stream.on("error", () => {});
      this.#watchdog.start(timeoutMs);
      this.#selectFailure = undefined;
      this.#isChecked = false;
    });
    this.#client.on("error", (error: Failure) => {
      this.#failure = this.#explain(error);
      if (error.command?.name === "select") this.#selectFailure = this.#failure;
    });
    this.#client.on("ready", () => {
      this.#watchdog.stop();
      this.#failure = undefined;
      onReady();
    });
  }

  /** Resolves when the first attempt is over, whichever way it went. */
  async connect(): Promise<void> {
    await this.#client.connect().catch(() => {});
  }

  /** Builds the report only if it can be sent. One call is under way at a time. */
  async send(build: () => Report): Promise<Reply> {
    if (this.#client.status !== "ready") throw this.#failure ?? this.#explain({});
    if (this.#selectFailure) {
      if (this.#selectFailure.code !== "REDIS_DENIED") this.#client.disconnect(true);
      throw this.#selectFailure;
    }
    if (!this.#isChecked) await this.#checkAccess();
    return this.#answerTo(this.#client.report(JSON.stringify(build())));
  }

  close(): void {
    this.#watchdog.stop();
    this.#client.disconnect();
  }

  async #checkAccess(): Promise<void> {
    const [failed] = await this.#answerTo(
      Promise.all([
        this.#client.eval(ACCESS_CHECK, 0, this.#settings.keyPrefix),
        this.#client.evalsha(NO_SCRIPT, 0).catch((error: Error) => {
          if (!error.message.startsWith("NOSCRIPT")) throw error;
        }),
      ]),
    );
    const missing = missingRights(failed as FailedCommand[]);
    if (missing) throw this.#denied(missing);
    this.#isChecked = true;
  }

  async #answerTo<Answer>(command: Promise<Answer>): Promise<Answer> {
    this.#watchdog.start(this.#settings.timeoutMs);
    try {
      return await command;
    } catch (error) {
      // A command that ends with its connection does not say why.
      throw this.#failure ?? this.#explain(error as Failure);
    } finally {
      this.#watchdog.stop();
    }
  }

  /** Only a code is taken from the client's error: its text and fields can repeat a password. */
  #explain({ code, message = "", command }: Failure): ClusterError {
    const reason = code ?? /^[A-Z]{3,}\b/.exec(message)?.[0] ?? "no answer";
    if (/^(WRONGPASS|NOAUTH|DENIED)$/.test(reason)) {
      return this.#denied(`denied access (${reason}). Check the user and password in url`);
    }
    if (code && code === `${(this.#client.stream as TLSSocket | undefined)?.authorizationError}`) {
      return this.#denied(`has a certificate that is not trusted (${code}). Check its name and CA`);
    }
    if (code?.startsWith("ERR_SSL_")) {
      return this.#denied(`refused TLS (${code}). Check the port and the client's certificate`);
    }
    const missing = missingRights([[command?.name.toUpperCase() ?? "the script", message]]);
    if (missing) return this.#denied(missing);
    if (command?.name === "select" && reason === "ERR") {
      return this.#denied("lacks the database in url");
    }
    const { url, tls } = this.#settings;
    // Under TLS 1.3 that refusal comes after the handshake, and looks like any other reset.
    const hint =
      tls && /^(ECONNRESET|EPIPE)$/.test(reason) ? ", or wants a client's certificate" : "";
    return new ClusterError(
      "REDIS_UNAVAILABLE",
      `Redis at ${url.host} is unavailable (${reason})${hint}. No room can open until it is back.`,
    );
  }

  #denied(problem: string): ClusterError {
    return new ClusterError("REDIS_DENIED", `Redis at ${this.#settings.url.host} ${problem}.`);
  }
}
