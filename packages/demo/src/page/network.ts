// A bad network in the page: netsim around both lanes.
import type { WebSocketClass } from "@rask/client";
import { type Clock, type Conditions, createLink, type Link } from "@rask/netsim";
import { type SimulatedTransport, simulateTransport } from "@rask/netsim";
import { webrtc } from "@rask/webrtc/client";

const clock: Clock = {
  now: () => performance.now(),
  schedule(delayMs, callback) {
    if (delayMs > 0) {
      const timer = setTimeout(callback, Math.ceil(delayMs));
      return () => clearTimeout(timer);
    }
    // A timer would add delay that nobody asked for, and a second of it in a hidden tab.
    let isCancelled = false;
    queueMicrotask(() => isCancelled || callback());
    return () => (isCancelled = true);
  },
};

/** No protocol message is empty, so this can stand for the end, in its place behind the others. */
const END = new Uint8Array();

export class Network {
  readonly datagrams: SimulatedTransport = simulateTransport(webrtc(), { clock });
  readonly WebSocket: WebSocketClass;
  readonly #streams: Set<Link> = new Set();
  #conditions: Conditions = {};
  #seed: number = 0;

  constructor() {
    this.WebSocket = simulateWebSocket((deliver, ended) => {
      const options = { ...this.#conditions, clock, ordered: true, seed: ++this.#seed };
      const link = createLink(options, (bytes) => {
        if (bytes.length > 0) return deliver(bytes);
        link.close();
        this.#streams.delete(link);
        ended();
      });
      this.#streams.add(link);
      return link;
    });
  }

  /** The conditions hold in each direction. On the WebSocket a loss is a stall, as with TCP. */
  set(conditions: Conditions, blocksDatagrams: boolean): void {
    this.#conditions = conditions;
    for (const link of this.#streams) link.set(conditions);
    this.datagrams.set(blocksDatagrams ? { ...conditions, loss: 1 } : conditions);
  }
}

function simulateWebSocket(
  stream: (deliver: (bytes: Uint8Array) => void, ended: () => void) => Link,
): WebSocketClass {
  return class {
    binaryType: string = "arraybuffer";
    onopen: ((event: never) => void) | null = null;
    onmessage: ((event: never) => void) | null = null;
    onerror: ((event: never) => void) | null = null;
    onclose: ((event: never) => void) | null = null;
    readonly #outgoing: Link;
    #closing: [code?: number, reason?: string] = [];

    constructor(url: string, protocols: string[]) {
      const socket = new WebSocket(url, protocols);
      let closed: CloseEvent;
      const incoming = stream(
        (bytes) => this.onmessage?.({ data: bytes.slice().buffer } as never),
        () => this.onclose?.(closed as never),
      );
      this.#outgoing = stream(
        (bytes) => socket.readyState === WebSocket.OPEN && socket.send(bytes),
        () => socket.close(...this.#closing),
      );
      socket.binaryType = "arraybuffer";
      socket.onopen = (event) => this.onopen?.(event as never);
      socket.onerror = (event) => this.onerror?.(event as never);
      socket.onmessage = ({ data }) => incoming.send(new Uint8Array(data));
      socket.onclose = (event) => {
        closed = event;
        incoming.send(END);
        this.#outgoing.send(END);
      };
    }

    send(bytes: Uint8Array): void {
      this.#outgoing.send(bytes);
    }

    close(code?: number, reason?: string): void {
      this.#closing = [code, reason];
      this.#outgoing.send(END);
    }
  };
}
