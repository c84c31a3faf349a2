import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { printError } from "../output.ts";
import type { Answer, Failure, News, Order } from "./messages.ts";

/** Rules may be stuck in a loop. It is longer than `loadRoom` may take by default. */
const PATIENCE_MS = 6000;
const ENDED: Failure = { type: "failed", cause: "rules", message: "The rules' process has ended." };

export interface VersionListeners {
  imported(file: string): void;
  saved(room: string, save: Uint8Array | undefined): unknown;
}

/** The process of one version of the rules, as `rask dev` sees it. */
export class VersionProcess {
  /** All that it has said has been heard by then. */
  readonly ended: Promise<unknown>;
  readonly #child: ChildProcess;
  #answered: ((answer: Answer) => void) | undefined;

  constructor({ imported, saved }: VersionListeners) {
    const child = (this.#child = fork(new URL("./rask-dev-server.js", import.meta.url), {
      serialization: "advanced",
    }));
    this.ended = new Promise((resolve) => child.once("close", resolve));
    // A message to a process that has ended fails, and `ended` tells of that.
    child.on("error", () => {});
    child.on("message", (news: News) => {
      if (news.type === "imported") imported(news.file);
      else if (news.type === "saved") saved(news.room, news.save);
      else if (["loaded", "opened", "failed"].includes(news.type)) this.#answered?.(news);
    });
  }

  /** Loading may take any time, since the version before plays on. */
  ask(order: Extract<Order, { type: "load" | "open" }>): Promise<Answer> {
    const answered = new Promise<Answer>((resolve) => (this.#answered = resolve));
    const answer = Promise.race([answered, this.ended.then(() => ENDED)]);
    this.#child.send(order);
    return order.type === "load" ? answer : this.#inTime(answer);
  }

  take(socket: Socket): void {
    this.#child.send(
      { type: "connection" } satisfies Order,
      socket,
      (error) => error && socket.destroy(),
    );
  }

  end(type: "handOver" | "stop"): Promise<unknown> {
    this.#child.send({ type } satisfies Order);
    return this.#inTime(this.ended);
  }

  kill(): Promise<unknown> {
    this.#child.kill("SIGKILL");
    return this.ended;
  }

  #inTime<Result>(work: Promise<Result>): Promise<Result> {
    const timer = setTimeout(() => {
      printError("The rules do not answer, so they are stopped. Rooms go back to their last save.");
      void this.kill();
    }, PATIENCE_MS);
    return work.finally(() => clearTimeout(timer));
  }
}
