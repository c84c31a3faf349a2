import { createServer, type Server, type Socket } from "node:net";
import { listen } from "../listen.ts";
import type { ServeFlags } from "../serve/flags.ts";
import type { VersionProcess } from "./version-process.ts";

/** Rules that take longer to load keep nobody out of the game that still runs. */
const HOLD_MS = 3000;

/**
 * The game's port, which stays open from one version of the rules to the next. A save often reloads the
 * page too, and that must meet the new rules: neither the old ones nor a closed port.
 */
export class GamePort {
  readonly #server: Server = createServer({ pauseOnConnect: true }, (it) => this.#connected(it));
  readonly #running: () => VersionProcess | undefined;
  readonly #held: Set<Socket> = new Set();
  #isHolding: boolean = false;

  constructor(running: () => VersionProcess | undefined) {
    this.#running = running;
  }

  /** Returns its URL. */
  async open({ host, port, tlsCert }: ServeFlags): Promise<string> {
    const { authority } = await listen(this.#server, {
      what: "the game",
      flag: "--port",
      host,
      port,
    });
    return `${tlsCert ? "wss" : "ws"}://${authority}`;
  }

  hold(): void {
    this.#isHolding = true;
  }

  release(): void {
    this.#isHolding = false;
    for (const socket of this.#held) this.#pass(socket);
  }

  #connected(socket: Socket): void {
    this.#held.add(socket.on("error", () => this.#held.delete(socket)));
    if (this.#isHolding) setTimeout(() => this.#running() && this.#pass(socket), HOLD_MS);
    else this.#pass(socket);
  }

  #pass(socket: Socket): void {
    const running = this.#running();
    if (!this.#held.delete(socket)) return;
    if (running) running.take(socket);
    else socket.destroy();
  }
}
