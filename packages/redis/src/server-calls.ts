import type { DirectoryHost } from "@rask/server";
import { type CallMessage, readMessage, writeMessage } from "./call-message.ts";
import { ClusterError, notOpen } from "./cluster-error.ts";
import type { Settings } from "./options.ts";
import { Subscription } from "./subscription.ts";
import { Watchdog } from "./watchdog.ts";

export interface ServerCallsParts {
  readonly settings: Settings;
  /** This process. */
  readonly instance: string;
  /** The process that holds the lease on a public URL. */
  instanceAt(url: string): Promise<string | undefined>;
  /** Gives the number of listeners. */
  publish(channel: string, message: Buffer): Promise<number>;
}

interface Call {
  readonly url: string;
  end(result: Uint8Array | ClusterError): void;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * Questions from one server to another, and their answers. A channel belongs to a process and not
 * to a URL, which two processes can share for a moment. Nothing is ever sent again.
 */
export class ServerCalls {
  readonly #parts: ServerCallsParts;
  readonly #waiting = new Map<number, Call>();
  /** The questions that the host is working on. */
  readonly #answering = new Set<CallMessage>();
  /** Undefined if this server gives no answers. */
  #host: DirectoryHost | undefined;
  #subscription: Subscription | undefined;
  #calls = 0;

  constructor(parts: ServerCallsParts) {
    this.#parts = parts;
  }

  /** Never fails, since a cluster that makes no calls needs no right to pub/sub. */
  async open(host: DirectoryHost): Promise<void> {
    // An older @rask/server has no `answer`.
    if (typeof host.answer !== "function") return;
    this.#host = host;
    await this.#listen().catch(() => {});
  }

  call(url: string, question: Uint8Array, timeoutMs: number): Promise<Uint8Array> {
    return new Promise((resolve, reject) => {
      const id = ++this.#calls;
      const caller = this.#parts.instance;
      const message = writeMessage({ type: "question", caller, id, bytes: question });
      const timeout = new Watchdog(() => end(noAnswer(url, `did not answer in ${timeoutMs} ms`)));
      const end: Call["end"] = (result) => {
        timeout.stop();
        this.#waiting.delete(id);
        if (result instanceof Uint8Array) resolve(result);
        else reject(result);
      };
      this.#waiting.set(id, { url, end });
      timeout.start(Math.min(timeoutMs, MAX_TIMER_MS));
      this.#send(url, id, message).catch(end);
    });
  }

  /** A newer process has this server's URL, though a Redis that lost data may not know it. */
  stopAnswering(): void {
    this.#host = undefined;
  }

  /** Its last messages are published before it returns. */
  close(): void {
    this.stopAnswering();
    for (const question of this.#answering) this.#reply(question, "failed");
    this.#answering.clear();
    this.#endAll(notOpen());
    this.#subscription?.close();
  }

  async #send(url: string, id: number, message: Buffer): Promise<void> {
    await this.#listen();
    const instance = await this.#parts.instanceAt(url);
    // Its caller has been told that it failed.
    if (!this.#waiting.has(id)) return;
    const listeners =
      instance && (await this.#parts.publish(this.#channel("ask", instance), message));
    if (!listeners) throw noServer(url);
  }

  #listen(): Promise<void> {
    const { settings, instance } = this.#parts;
    const topics = this.#host ? (["answer", "ask"] as const) : (["answer"] as const);
    this.#subscription ??= new Subscription(
      settings,
      topics.map((topic) => this.#channel(topic, instance)),
      { message: (message) => this.#receive(message), lost: (error) => this.#endAll(error) },
    );
    return this.#subscription.ready();
  }

  #receive(raw: Buffer): void {
    const message = readMessage(raw);
    if (!message) return;
    if (message.type === "question") return void this.#answer(message);
    const call = this.#waiting.get(message.id);
    if (message.type === "answer") call?.end(message.bytes);
    else if (message.type === "gone") call?.end(noServer(call.url));
    else call?.end(noAnswer(call.url, "closed or failed before it answered"));
  }

  async #answer(question: Required<CallMessage>): Promise<void> {
    if (!this.#host) return this.#reply(question, "gone");
    this.#answering.add(question);
    try {
      const answer = await this.#host.answer(question.bytes);
      if (this.#answering.has(question)) this.#reply(question, "answer", answer);
    } catch {
      // The exception goes nowhere, since it may repeat the question.
      if (this.#answering.has(question)) this.#reply(question, "failed");
    }
    this.#answering.delete(question);
  }

  #reply({ caller, id }: CallMessage, type: CallMessage["type"], bytes?: Uint8Array): void {
    this.#parts
      .publish(this.#channel("answer", caller), writeMessage({ type, caller, id, bytes }))
      .catch((error: ClusterError) => {
        // The caller times out. Reports notice an outage, but not this missing right.
        if (error.code === "REDIS_DENIED") this.#host?.error(error);
      });
  }

  #endAll(error: ClusterError): void {
    for (const call of this.#waiting.values()) call.end(error);
  }

  /** Pub/sub ignores databases. */
  #channel(topic: "ask" | "answer", instance: string): string {
    const { keyPrefix, url } = this.#parts.settings;
    return `${keyPrefix}${topic}:${Number(url.pathname.slice(1))}:${instance}`;
  }
}

function noServer(url: string): ClusterError {
  return new ClusterError(
    "NO_SERVER",
    `No server listens as ${url}. It is gone, cut off from Redis, too old, or may not subscribe.`,
  );
}

function noAnswer(url: string, problem: string): ClusterError {
  return new ClusterError("NO_ANSWER", `The server at ${url} ${problem}. It may have acted.`);
}
