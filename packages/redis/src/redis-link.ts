import type { Redis } from "ioredis";
import { ACCESS_CHECK, type FailedCommand, missingRights } from "./access-check.ts";
import type { Settings } from "./options.ts";
import { RedisConnection } from "./redis-connection.ts";
import { type Reply, type Report, SCRIPT } from "./script.ts";

type Client = Redis & { report(text: string): Promise<Reply> };

/** The hash of no script. */
const NO_SCRIPT = "0".repeat(40);

/** All that a server sends to Redis: its reports, and its messages to other servers. */
export class RedisLink {
  readonly #keyPrefix: string;
  readonly #connection: RedisConnection;
  #isChecked = false;

  constructor(settings: Settings, onReady: () => void) {
    this.#keyPrefix = settings.keyPrefix;
    this.#connection = new RedisConnection(settings);
    const { client } = this.#connection;
    client.defineCommand("report", { lua: SCRIPT, numberOfKeys: 0 });
    client.on("connect", () => (this.#isChecked = false));
    client.on("ready", onReady);
  }

  /** Resolves when the first attempt is over, whichever way it went. */
  connect(): Promise<void> {
    return this.#connection.connect();
  }

  /** Builds the report only if it can be sent. One call is under way at a time. */
  async send(build: () => Report): Promise<Reply> {
    if (!this.#isChecked) await this.#checkAccess();
    return this.#connection.run((client) => (client as Client).report(JSON.stringify(build())));
  }

  /** Gives the number of listeners. It is no part of the script, whose arguments tracers record. */
  publish(channel: string, message: Buffer): Promise<number> {
    return this.#connection.run((client) => client.publish(channel, message));
  }

  close(): void {
    this.#connection.close();
  }

  async #checkAccess(): Promise<void> {
    const [failed] = await this.#connection.run((client) =>
      Promise.all([
        client.eval(ACCESS_CHECK, 0, this.#keyPrefix),
        client.evalsha(NO_SCRIPT, 0).catch((error: Error) => {
          if (!error.message.startsWith("NOSCRIPT")) throw error;
        }),
      ]),
    );
    const missing = missingRights(failed as FailedCommand[]);
    if (missing) throw this.#connection.denied(missing);
    this.#isChecked = true;
  }
}
