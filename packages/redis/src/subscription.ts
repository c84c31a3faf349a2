import type { ClusterError } from "./cluster-error.ts";
import type { Settings } from "./options.ts";
import { RedisConnection } from "./redis-connection.ts";

export interface Subscriber {
  message(message: Buffer): void;
  /** Messages may be missed from now on, until the subscription is back. */
  lost(error: ClusterError): void;
}

/** Listens on some channels, with a connection of its own. Only `ready` tells of its failures. */
export class Subscription {
  readonly #connection: RedisConnection;
  readonly #channels: string[];
  readonly #firstAttempt: Promise<void>;
  readonly #renewal: NodeJS.Timeout;
  #subscribed: Promise<unknown> | undefined;

  constructor(settings: Settings, channels: string[], subscriber: Subscriber) {
    this.#channels = channels;
    this.#connection = new RedisConnection(settings);
    this.#connection.client
      .on("messageBuffer", (_channel: Buffer, message: Buffer) => subscriber.message(message))
      .on("ready", () => void this.#subscribe())
      .on("close", () => {
        this.#subscribed = undefined;
        subscriber.lost(this.#connection.failure);
      });
    this.#firstAttempt = this.#connection.connect();
    // Finds out if an idle connection died in silence, or if a missing right was granted.
    this.#renewal = setInterval(() => void this.#subscribe(), settings.leaseMs);
  }

  /** Resolves if it listens, and rejects with the reason if it cannot now. */
  async ready(): Promise<void> {
    await this.#firstAttempt;
    await (this.#subscribed ?? this.#subscribe());
  }

  close(): void {
    clearInterval(this.#renewal);
    this.#connection.close();
  }

  #subscribe(): Promise<unknown> {
    const attempt = this.#connection.run((client) => client.subscribe(...this.#channels));
    attempt.catch(() => {
      if (this.#subscribed === attempt) this.#subscribed = undefined;
    });
    return (this.#subscribed = attempt);
  }
}
