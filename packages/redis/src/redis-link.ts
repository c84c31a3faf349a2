import { Redis } from "ioredis";
import { ClusterError } from "./cluster-error.ts";
import type { Settings } from "./options.ts";
import { type Reply, type Report, SCRIPT } from "./script.ts";

type Client = Redis & { report(text: string): Promise<Reply> };

/** The connection to Redis. It reconnects by itself, and never holds a report back for later. */
export class RedisLink {
  readonly #client: Client;
  readonly #address: string;
  /** Why the connection last failed. */
  #failure: unknown;
  #lacksDatabase = false;

  constructor({ url, timeoutMs, heartbeatMs }: Settings, onReady: () => void) {
    const host = url.hostname.replace(/^\[|\]$/g, "");
    this.#address = url.host;
    this.#client = new Redis({
      host,
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      tls:
        url.protocol === "rediss:"
          ? { servername: /^[\d.]+$|:/.test(host) ? undefined : host }
          : undefined,
      protocol: 2,
      lazyConnect: true,
      disableClientInfo: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      connectTimeout: Math.max(timeoutMs, 2000),
      commandTimeout: timeoutMs,
      socketTimeout: timeoutMs,
      disconnectTimeout: 100,
      // No back-off: a server has to be back within two heartbeats of Redis.
      retryStrategy: () => heartbeatMs / 2,
      // After a failover the old primary is a replica, and its name points to the new one.
      reconnectOnError: ({ message }) => message.includes("READONLY"),
      scripts: { report: { lua: SCRIPT, numberOfKeys: 0 } },
    }) as Client;
    this.#client.on("connect", () => (this.#lacksDatabase = false));
    this.#client.on("error", (error: Error & { command?: { name: string } }) => {
      this.#failure = error;
      // The client would carry on in database 0, which may be another game's.
      if (error.command?.name === "select" && error.message.startsWith("ERR")) {
        this.#lacksDatabase = true;
      }
    });
    this.#client.on("ready", () => {
      this.#failure = undefined;
      onReady();
    });
  }

  /** Resolves when the first attempt is over, whichever way it went. */
  async connect(): Promise<void> {
    await this.#client.connect().catch(() => {});
  }

  /** Builds the report only if it can be sent. */
  async send(build: () => Report): Promise<Reply> {
    if (this.#client.status !== "ready") throw this.#explain(this.#failure);
    if (this.#lacksDatabase) {
      throw new ClusterError(
        "REDIS_DENIED",
        `Redis at ${this.#address} lacks the database in url.`,
      );
    }
    const text = JSON.stringify(build());
    return this.#client.report(text).catch((error: unknown) => {
      throw this.#explain(error);
    });
  }

  close(): void {
    this.#client.disconnect();
  }

  /** Only a code is taken from the client's error: its text and fields can repeat a password. */
  #explain(error: unknown): ClusterError {
    const { code, message = "" } = (error ?? {}) as { code?: string; message?: string };
    const reason = code ?? /^[A-Z]{3,}\b/.exec(message)?.[0] ?? "no answer";
    if (/^(WRONGPASS|NOAUTH|NOPERM)$/.test(reason)) {
      return new ClusterError(
        "REDIS_DENIED",
        `Redis at ${this.#address} denied access (${reason}). Check the user and password in url.`,
      );
    }
    return new ClusterError(
      "REDIS_UNAVAILABLE",
      `Redis at ${this.#address} is unavailable (${reason}). No room can open until it is back.`,
    );
  }
}
