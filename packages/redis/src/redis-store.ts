import { randomUUID } from "node:crypto";
import type { RoomStore } from "@rask/server";
import type { Redis } from "ioredis";
import type { ClusterError } from "./cluster-error.ts";
import { readOptions, type RedisOptions, type Settings } from "./options.ts";
import { RedisConnection } from "./redis-connection.ts";
import { STORE_SCRIPT } from "./store-script.ts";

type Argument = string | number | Buffer;
type Reply = Buffer | number | null;
type Client = Redis & { storeBuffer(...args: Argument[]): Promise<Reply> };

/** Saves rooms in Redis, for `createServer({ store })`. */
export function redisStore(options: RedisOptions): RoomStore {
  return new RedisStore(readOptions(options));
}

class RedisStore implements RoomStore {
  readonly #settings: Settings;
  readonly #connection: RedisConnection;
  readonly #lease: string;
  #calls = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#lease = `${settings.keyPrefix}saver:${randomUUID()}`;
    this.#connection = new RedisConnection(settings);
    this.#connection.client.defineCommand("store", { lua: STORE_SCRIPT, numberOfKeys: 2 });
  }

  async open(): Promise<void> {
    const { leaseMs, heartbeatMs } = this.#settings;
    const renew = (): Promise<Reply> => this.#call("renew", "", leaseMs);
    await this.#connection.connect();
    try {
      await renew();
      // No room has this name. It shows a missing right now, and not at the first save.
      await this.write("", new Uint8Array(), Infinity);
      await this.remove("");
    } catch (error) {
      // An outage passes, but a wrong password or a missing right does not.
      if ((error as ClusterError).code === "REDIS_DENIED") {
        this.#connection.close();
        throw error;
      }
    }
    clearInterval(this.#timer);
    this.#timer = setInterval(() => void renew().catch(() => {}), heartbeatMs);
  }

  async take(name: string, force: boolean): Promise<Uint8Array | undefined | false> {
    const reply = await this.#call("take", name, force ? "force" : "");
    return typeof reply === "number" ? false : (reply ?? undefined);
  }

  async write(name: string, save: Uint8Array, keepMs: number): Promise<boolean> {
    const bytes = Buffer.from(save.buffer, save.byteOffset, save.length);
    return (await this.#call("write", name, keepMs, bytes)) === 1;
  }

  async release(name: string): Promise<void> {
    await this.#call("release", name);
  }

  async remove(name: string): Promise<void> {
    await this.#call("remove", name);
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    // If Redis does not hear this, the lease ends by itself.
    await this.#call("leave", "").catch(() => {});
    this.#connection.close();
  }

  #call(action: string, name: string, ...args: Argument[]): Promise<Reply> {
    const key = name ? `${this.#settings.keyPrefix}save:${escape(name)}` : `${this.#lease}:check`;
    return this.#connection.run((client) =>
      (client as Client).storeBuffer(key, this.#lease, action, ++this.#calls, ...args),
    );
  }
}

/** Leaves only letters, digits, `_` and `-`, so that no name is a pattern or a hash tag. */
function escape(name: string): string {
  return name.replace(/[^\w-]/gu, (sign) =>
    Buffer.from(sign).toString("hex").replace(/../g, "%$&"),
  );
}
