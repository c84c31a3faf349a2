import { connect, type ConnectOptions } from "@rask/client";
import { WebSocket } from "ws";
import { game, Tally, TICKS_PER_EVENT } from "./soak-game.ts";

const JOINS_AT_ONCE = 32;

/** A socket that can go dead some time before it breaks, so that a cut loses what was under way. */
class FragileSocket extends WebSocket {
  #dead: boolean = false;

  cut(unnoticedMs: number): boolean {
    if (this.#dead || this.readyState !== WebSocket.OPEN) return false;
    this.#dead = true;
    setTimeout(() => this.terminate(), unnoticedMs);
    return true;
  }

  override send(bytes: Uint8Array): void {
    if (!this.#dead) super.send(bytes);
  }

  override emit(name: string | symbol, ...args: unknown[]): boolean {
    return !(this.#dead && name === "message") && super.emit(name, ...args);
  }
}

/** The soak's players. Each moves on every tick and sends numbered events. */
export class SoakClients {
  readonly events: Tally = new Tally();
  /** The causes of the clients that have closed. None should. */
  readonly closes: string[] = [];
  cuts: number = 0;
  resumes: number = 0;
  statesSet: number = 0;
  statesSeen: number = 0;
  finished: boolean = false;
  readonly #sockets: FragileSocket[] = [];
  readonly #away: Set<number> = new Set();

  get away(): number {
    return this.#away.size;
  }

  async join(url: string, count: number): Promise<void> {
    let next = 0;
    const joinInTurn = async (): Promise<void> => {
      while (next < count) await this.#join(url, next++);
    };
    await Promise.all(Array.from({ length: JOINS_AT_ONCE }, joinInTurn));
  }

  cut(index: number, unnoticedMs: number): void {
    // A cut in the middle of a resume belongs to the cut before it: one resume ends both.
    if (this.#sockets[index]!.cut(unnoticedMs) && !this.#away.has(index)) this.cuts++;
  }

  async #join(url: string, index: number): Promise<void> {
    const sockets = this.#sockets;
    class Socket extends FragileSocket {
      constructor(address: string, protocols: string[]) {
        super(address, protocols, { perMessageDeflate: false });
        sockets[index] = this;
      }
    }
    const client = await connect(url, { game, WebSocket: Socket as ConnectOptions["WebSocket"] });
    let [ticks, sent, received] = [0, 0, 0];
    client.onEvent("count", ({ number }) => (received = this.events.receive(number, received)));
    client.on("playerState", () => this.statesSeen++);
    client.on("reconnecting", () => this.#away.add(index));
    client.on("reconnected", () => {
      this.#away.delete(index);
      this.resumes++;
    });
    client.on("close", ({ code, message }) => this.closes.push(`${code}: ${message}`));
    client.on("tick", () => {
      const angle = index + ++ticks / 20;
      client.setState({ x: 100 * Math.cos(angle), y: 100 * Math.sin(angle), status: 0 });
      this.statesSet++;
      if (this.finished || ticks % TICKS_PER_EVENT !== 0) return;
      client.send("count", { number: ++sent });
      this.events.sent++;
    });
  }
}
