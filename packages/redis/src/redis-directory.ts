import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type {
  DirectoryHost,
  RoomDirectory,
  RoomMetadata,
  RoomPlace,
  RoomRecord,
} from "@rask/server";
import { ClusterError, notOpen } from "./cluster-error.ts";
import { type ClusterSettings, readClusterOptions, type RedisClusterOptions } from "./options.ts";
import { type Asked, readInstance, readPlace, readRooms } from "./questions.ts";
import { RedisLink } from "./redis-link.ts";
import { RoomChanges } from "./room-changes.ts";
import { readName, writeName } from "./room-name.ts";
import type { Answer, Question, Reply, Report, Standing } from "./script.ts";
import { seatQuery } from "./seat-index.ts";
import { ServerCalls } from "./server-calls.ts";

/** How long a change waits for others to share its report. */
const COALESCE_MS = 10;

/** One server's view of the room directory in Redis, for `createServer({ cluster })`. */
export function redisCluster(options: RedisClusterOptions): RoomDirectory {
  return new RedisDirectory(readClusterOptions(options));
}

/**
 * Everything goes to Redis as a report: a renewal of the lease, the rooms that changed, then the
 * waiting questions. One report is under way at a time, so nothing overtakes anything.
 */
class RedisDirectory implements RoomDirectory {
  readonly #settings: ClusterSettings;
  readonly #link: RedisLink;
  readonly #calls: ServerCalls;
  readonly #instance = randomUUID();
  readonly #changes = new RoomChanges();
  #host: DirectoryHost | undefined;
  #standing: Standing = { generation: "", confirmed: 0, since: 0, peers: [], peersHash: "" };
  #kind: Report["kind"] = "full";
  #reports = 0;
  #draining = false;
  #asked: Asked[] = [];
  #listing: Promise<Answer> | undefined;
  #underWay: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #dueAt = Infinity;
  #settlesInMs = 0;
  #outage: ClusterError | undefined;
  #closing: Promise<void> | undefined;

  constructor(settings: ClusterSettings) {
    this.#settings = settings;
    this.#link = new RedisLink(settings, () => this.#reportWithin(0));
    this.#calls = new ServerCalls({
      settings,
      instance: this.#instance,
      instanceAt: async (url) => readInstance(await this.#ask(["instance", url])),
      publish: (channel, message) => this.#link.publish(channel, message),
    });
  }

  async open(host: DirectoryHost): Promise<void> {
    if (this.#host || this.#closing) {
      throw new ClusterError("DIRECTORY_CLOSED", "Each server needs a redisCluster() of its own.");
    }
    this.#host = host;
    // It listens before it registers, so whoever finds this server can ask it.
    await Promise.all([this.#link.connect(), this.#calls.open(host)]);
    await this.#report();
    // An outage passes, but a wrong password or a missing right does not.
    const outage = this.#outage;
    if (outage?.code === "REDIS_DENIED") {
      await this.close();
      throw outage;
    }
    // Timers may fire a millisecond early.
    if (this.#settlesInMs > 0) await sleep(this.#settlesInMs + 2);
  }

  async claim(name: string): Promise<RoomPlace> {
    return readPlace(await this.#ask(["claim", writeName(name)]), this.#settings.publicUrl)!;
  }

  async find(name: string): Promise<RoomPlace | undefined> {
    return readPlace(await this.#ask(["find", writeName(name)]), this.#settings.publicUrl);
  }

  async list(): Promise<(RoomRecord & RoomPlace)[]> {
    // Calls that wait for the same report share one copy of the listing.
    if (!this.#asked.some(({ question }) => question[0] === "list")) {
      this.#listing = this.#ask(["list"]);
    }
    return readRooms(await this.#listing!, this.#settings.publicUrl);
  }

  async offers(
    match: RoomMetadata,
    count: number,
    kind?: string,
  ): Promise<(RoomRecord & RoomPlace)[]> {
    const answer = await this.#ask(["offers", seatQuery(match, count, kind)]);
    return readRooms(answer, this.#settings.publicUrl);
  }

  async ask(url: string, question: Uint8Array, timeoutMs: number): Promise<Uint8Array> {
    if (!this.#host || this.#closing) throw notOpen();
    return this.#calls.call(url, question, timeoutMs);
  }

  publish(room: RoomRecord): void {
    this.#changes.publish(room);
    this.#reportWithin(COALESCE_MS);
  }

  release(name: string): void {
    this.#changes.release(name);
    this.#reportWithin(COALESCE_MS);
  }

  drain(): void {
    this.#draining = true;
    this.#reportWithin(0);
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#leave());
  }

  async #leave(): Promise<void> {
    clearTimeout(this.#timer);
    this.#calls.close();
    await this.#underWay;
    for (const asked of this.#asked.splice(0)) asked.reject(notOpen());
    this.#kind = "leave";
    // If Redis does not hear this, the lease ends instead.
    await this.#link.send(() => this.#build([])).catch(() => {});
    this.#link.close();
  }

  #ask(question: Question): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (!this.#host || this.#closing) throw notOpen();
      this.#asked.push({ question, resolve, reject });
      void this.#report();
    });
  }

  #reportWithin(delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    if (!this.#host || this.#closing || dueAt >= this.#dueAt) return;
    clearTimeout(this.#timer);
    this.#dueAt = dueAt;
    this.#timer = setTimeout(() => void this.#reportAgain(), delayMs);
  }

  /** A report that is already under way was built too early for whatever set the timer. */
  async #reportAgain(): Promise<void> {
    this.#dueAt = Infinity;
    await this.#underWay;
    await this.#report();
  }

  #report(): Promise<void> {
    return (this.#underWay ??= this.#exchange().finally(() => {
      this.#underWay = undefined;
      if (this.#closing) return;
      if (this.#asked.length > 0) void this.#report();
      else this.#reportWithin(this.#settings.heartbeatMs);
    }));
  }

  async #exchange(): Promise<void> {
    if (this.#closing) return;
    const asked = this.#asked.splice(0);
    try {
      let reply = await this.#link.send(() => this.#build(asked));
      if (reply[0] === "needs-full") {
        this.#kind = "full";
        reply = await this.#link.send(() => this.#build(asked));
      }
      this.#outage = undefined;
      this.#read(reply, asked);
    } catch (error) {
      // Redis may or may not have applied the report.
      if (this.#kind === "changes") this.#kind = "full";
      for (const each of [...asked, ...this.#asked.splice(0)]) each.reject(error);
      const first = !this.#outage || this.#outage.code !== (error as ClusterError).code;
      this.#outage = error as ClusterError;
      if (first) this.#host!.error(error);
    }
  }

  #build(asked: Asked[]): Report {
    const { publicUrl, keyPrefix, leaseMs, heartbeatMs } = this.#settings;
    const kind = this.#kind;
    if (kind === "full" || kind === "replaced") this.#changes.restart(this.#host!.rooms());
    return {
      ...this.#standing,
      peers: kind === "full" ? this.#standing.peers : [],
      kind,
      number: ++this.#reports,
      instance: this.#instance,
      url: publicUrl,
      keyPrefix,
      leaseMs,
      heartbeatMs,
      draining: this.#draining,
      players: this.#changes.players,
      rooms: this.#changes.take(),
      index: this.#changes.index.take(),
      indexed: this.#changes.index.isComplete,
      questions: asked.map(({ question }) => question),
    };
  }

  #read(reply: Reply, asked: Asked[]): void {
    if (reply[0] === "ok") {
      const [, , answers, generation, since, newPeers, peersHash, settlesInMs] = reply;
      const peers = newPeers ?? this.#standing.peers;
      this.#standing = { generation, confirmed: this.#reports, since, peers, peersHash };
      this.#settlesInMs = settlesInMs;
      this.#kind = "changes";
      if (!this.#changes.index.isComplete) this.#reportWithin(COALESCE_MS);
      asked.forEach((each, index) => {
        // A release made since would undo this claim behind its caller's back, so it goes again.
        const [question, name] = each.question;
        const undone = question === "claim" && this.#changes.isReleasing(readName(name));
        if (undone) this.#asked.push(each);
        else each.resolve(answers[index]!);
      });
    } else if (reply[0] === "replaced") {
      const error = new ClusterError(
        "SERVER_REPLACED",
        `A newer server registered as ${this.#settings.publicUrl}. Each needs its own publicUrl.`,
      );
      for (const each of asked) each.reject(error);
      const first = this.#kind !== "replaced";
      this.#kind = "replaced";
      this.#calls.stopAnswering();
      if (first) this.#host!.error(error);
    } else {
      throw new ClusterError("REDIS_UNAVAILABLE", "Redis did not take this server's registration.");
    }
    for (const text of reply[1]) {
      const name = readName(text);
      if (this.#changes.displace(name)) this.#host!.displaced(name);
    }
  }
}
