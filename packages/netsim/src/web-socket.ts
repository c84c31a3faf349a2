import { BothWays, type Direction, type LinkPair } from "./both-ways.ts";
import type { Clock } from "./clock.ts";
import type { Conditions } from "./conditions.ts";

// The part of the standard WebSocket that Rask's client uses.
interface Socket {
  binaryType: string;
  readonly readyState?: number;
  onopen: ((event: never) => void) | null;
  onmessage: ((event: never) => void) | null;
  onerror: ((event: never) => void) | null;
  onclose: ((event: never) => void) | null;
  send(bytes: Uint8Array): void;
  close(code?: number, reason?: string): void;
  /** `ws` has it. */
  terminate?(): void;
}

type SocketClass = new (url: string, protocols: string[]) => Socket;

export interface SimulatedWebSocket extends SocketClass {
  /** Those of the newest socket that is open. */
  readonly links: LinkPair | undefined;
  /** Changes the conditions of open and future sockets, in one direction or both. */
  set(changes: Conditions, direction?: Direction): void;
  /** Breaks the open sockets. What is on its way is lost. */
  cut(): void;
}

/** About what opening or closing takes on the wire. */
const SIGNAL = /* @__PURE__ */ new Uint8Array(16);
const OPEN = 1;
const ABNORMAL_CLOSE = { code: 1006, reason: "" };
/** A page cannot break its socket. After this close code, a Rask server keeps the seat too. */
const TIMEOUT_CLOSE = 4005;

/** Gives a class like `Base` whose sockets have an ordered link in each direction. */
export function simulateWebSocket(
  Base: SocketClass,
  options: Conditions & { clock: Clock; seed?: number },
): SimulatedWebSocket {
  const path = new BothWays(options);
  const open = new Set<Simulated>();

  class Simulated implements Socket {
    binaryType: string = "arraybuffer";
    onopen: Socket["onopen"] = null;
    onmessage: Socket["onmessage"] = null;
    onerror: Socket["onerror"] = null;
    onclose: Socket["onclose"] = null;
    readonly #base: Socket;
    readonly #links: LinkPair;
    /** What to do with each thing that a link delivers, in order. */
    readonly #arrivals: Record<Direction, ((bytes: Uint8Array) => void)[]> = {
      outgoing: [],
      incoming: [],
    };

    constructor(url: string, protocols: string[]) {
      const base = (this.#base = new Base(url, protocols));
      const deliver = (way: Direction) => (bytes: Uint8Array) =>
        this.#arrivals[way].shift()!(bytes);
      this.#links = path.open(true, deliver("outgoing"), deliver("incoming"));
      open.add(this);
      base.binaryType = "arraybuffer";
      base.onopen = (event) => this.#carry("incoming", SIGNAL, () => this.onopen?.(event));
      base.onerror = (event) => this.#carry("incoming", SIGNAL, () => this.onerror?.(event));
      base.onmessage = (event: { data: ArrayBuffer | string }) => {
        const { data } = event;
        const bytes = new Uint8Array(typeof data === "string" ? data.length : data.byteLength);
        this.#carry("incoming", bytes, () => this.onmessage?.(event as never));
      };
      base.onclose = (event) => this.#carry("incoming", SIGNAL, () => this.#end(event));
    }

    static get links(): LinkPair | undefined {
      return [...path.pairs].at(-1);
    }

    static set(changes: Conditions, direction?: Direction): void {
      path.set(changes, direction);
    }

    static cut(): void {
      for (const socket of [...open]) {
        if (socket.#base.terminate) socket.#base.terminate();
        else socket.#base.close(TIMEOUT_CLOSE, "");
        socket.#end(ABNORMAL_CLOSE as never);
      }
    }

    send(bytes: Uint8Array): void {
      this.#carry("outgoing", bytes, (copy) => {
        // A browser logs an error for each message to a socket that is closing.
        if ((this.#base.readyState ?? OPEN) === OPEN) this.#base.send(copy);
      });
    }

    close(code?: number, reason?: string): void {
      this.#carry("outgoing", SIGNAL, () => this.#base.close(code, reason));
    }

    #carry(way: Direction, bytes: Uint8Array, arrive: (bytes: Uint8Array) => void): void {
      if (!open.has(this)) return;
      this.#arrivals[way].push(arrive);
      this.#links[way].send(bytes);
    }

    #end(event: never): void {
      open.delete(this);
      path.close(this.#links);
      this.onclose?.(event);
    }
  }
  return Simulated;
}
