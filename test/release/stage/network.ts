import { WebSocket } from "ws";
import { streamPair } from "./stream-pair.ts";

/** One way, on either lane. */
export const DELAY_MS = 10;

/** Joins clients to HTTP servers in memory, on a virtual clock, and notes every message. */
export class Network {
  /** By host name. */
  readonly httpServers = new Map();
  readonly connections = [];
  /** Asked with the bytes of each datagram. */
  loses = () => false;
  /** Asked with the bytes and the sender of each message on a WebSocket. */
  swallows = () => false;
  private readonly lanes = {};
  private readonly losesNext = new Set();
  private cutNewest;
  private heldUntilMs = 0;

  /** `rewrite(bytes, from)` gives what is noted and delivered in place of a WebSocket message. */
  constructor(
    private readonly clock,
    private readonly rewrite,
  ) {}

  /** Breaks the newest WebSocket. No other opens for a time, which hides a client's random wait. */
  cut(forMs) {
    this.heldUntilMs = this.clock.now() + forMs;
    this.cutNewest();
  }

  /** Loses the next datagram of the client or the server that is more than an acknowledgement. */
  loseNext(from) {
    this.losesNext.add(from);
  }

  closeLane(end) {
    this.lanes[end].closed();
  }

  /** A datagram transport for the client or the server of the newest connection. */
  transport(from) {
    const to = from === "client" ? "server" : "client";
    return {
      open: (host) => {
        const connection = this.connections.at(-1);
        this.lanes[from] = host;
        if (from === "client") host.signal("offer");
        return {
          signal: () => {
            if (from === "server") host.signal("answer");
            host.ready();
          },
          send: (packet) => {
            const bytes = Uint8Array.from(packet);
            const lost = (bytes.length > 14 && this.losesNext.delete(from)) || this.loses(bytes);
            connection.messages.push({
              atMs: this.clock.now(),
              from,
              lane: "datagram",
              lost,
              bytes,
            });
            if (!lost) this.clock.schedule(DELAY_MS, () => this.lanes[to]?.receive(bytes.slice()));
          },
          close: () => (this.lanes[from] = undefined),
        };
      },
    };
  }

  /** The class for a client's `WebSocket` option. */
  get WebSocket() {
    const connect = this.connect.bind(this);
    return function (url, protocols) {
      return connect(url, protocols);
    };
  }

  private connect(url, protocols) {
    const { clock } = this;
    const connection = { url, protocols, messages: [] };
    const streams = streamPair();
    let socket;
    let isOver = false;
    const later = (action) => clock.schedule(DELAY_MS, () => isOver || action());
    const carry = (from, given, deliver) => {
      const bytes = this.rewrite(Uint8Array.from(given), from);
      const lost = this.swallows(bytes, from);
      connection.messages.push({ atMs: clock.now(), from, lane: "websocket", lost, bytes });
      if (!lost) later(() => deliver(bytes.slice()));
    };
    const end = (code, reason) => {
      isOver = true;
      connection.closeCode = code;
      for (const stream of streams) stream.destroy();
      outer.onclose({ code, reason });
    };
    const outer = {
      send: (given) => carry("client", given, (bytes) => socket.send(bytes)),
      close: (code, reason) => later(() => socket.close(code, reason)),
    };

    this.connections.push(connection);
    this.cutNewest = () => end(1006, "");
    clock.schedule(Math.max(DELAY_MS, this.heldUntilMs - clock.now()), () => {
      this.httpServers.get(new URL(url).hostname).emit("connection", streams[0]);
      socket = new WebSocket(url, protocols, { createConnection: () => streams[1] });
      socket.on("open", () => later(() => outer.onopen()));
      socket.on("close", (code, reason) => later(() => end(code, reason.toString())));
      socket.on("message", (given) =>
        carry("server", given, (bytes) => outer.onmessage({ data: bytes.buffer })),
      );
    });
    return outer;
  }
}
