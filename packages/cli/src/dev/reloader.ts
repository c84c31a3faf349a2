import type { Ports } from "../serve/side-ports.ts";
import type { Answer, Arguments, Failure, Saves } from "./messages.ts";
import { VersionProcess } from "./version-process.ts";

type Outcome = Extract<Answer, { type: "opened" }> | Failure;

export interface ReloaderHost {
  imported(file: string): void;
  crashed(): void;
}

/**
 * Passes the rooms from one version of the rules to the next, as a deploy does. Each version has a
 * process of its own, so that its timers and sockets end with it.
 */
export class Reloader {
  readonly #arguments: Arguments;
  readonly #host: ReloaderHost;
  readonly #saves: Saves = new Map();
  #ports: Ports | undefined;
  #running: VersionProcess | undefined;
  #loading: VersionProcess | undefined;
  /** Started ahead, since Node and Rask take longer to load than a game does. */
  #spare: VersionProcess | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #asked: number = 0;

  constructor(given: Arguments, host: ReloaderHost) {
    this.#arguments = given;
    this.#host = host;
  }

  get running(): VersionProcess | undefined {
    return this.#running;
  }

  /** Undefined if a later call has overtaken it. */
  reload(): Promise<Outcome | undefined> {
    return this.#overtake(async (isNewest) => {
      let outcome = await this.#replace(isNewest);
      if (outcome?.type === "failed" && outcome.cause === "port" && this.#running) {
        await this.#end("handOver");
        outcome = await this.#replace(isNewest);
      }
      if (isNewest()) this.#spare = this.#newProcess();
      return outcome;
    });
  }

  async stop(): Promise<void> {
    await this.#overtake(() => Promise.all([this.#spare?.kill(), this.#end("stop")]));
  }

  /** Rules may never finish loading, so that is cut short. A hand-over is waited for. */
  #overtake<Result>(
    work: (isNewest: () => boolean) => Promise<Result>,
  ): Promise<Result | undefined> {
    const number = ++this.#asked;
    const isNewest = (): boolean => number === this.#asked;
    void this.#loading?.kill();
    const result = this.#queue.then(() => (isNewest() ? work(isNewest) : undefined));
    this.#queue = result;
    return result;
  }

  async #replace(isNewest: () => boolean): Promise<Outcome | undefined> {
    if (!isNewest()) return undefined;
    const next = (this.#loading = this.#spare ?? this.#newProcess());
    this.#spare = undefined;
    let answer = await next.ask({ type: "load", ...this.#arguments });
    this.#loading = undefined;
    if (answer.type === "loaded" && isNewest()) {
      await this.#end("handOver");
      answer = await next.ask({ type: "open", saves: this.#saves, ports: this.#ports });
    }
    if (answer.type !== "opened") {
      await next.kill();
      return answer.type === "failed" && isNewest() ? answer : undefined;
    }
    this.#ports = answer.ports;
    this.#running = next;
    void next.ended.then(() => {
      if (this.#running !== next) return;
      this.#running = undefined;
      this.#host.crashed();
    });
    return answer;
  }

  async #end(how: "handOver" | "stop"): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    await running?.end(how);
  }

  #newProcess(): VersionProcess {
    return new VersionProcess({
      imported: this.#host.imported,
      saved: (room, save) => (save ? this.#saves.set(room, save) : this.#saves.delete(room)),
    });
  }
}
