import { createSocket, type Socket } from "node:dgram";
import { isIPv6 } from "node:net";
import { WebrtcError } from "./webrtc-error.ts";

const RETAKE_MS = 20;

const ADVICE: Record<string, string> = {
  EADDRINUSE: "it is in use. Choose another port",
  EACCES: "it needs privileges. Choose a port above 1023",
  EADDRNOTAVAIL: "this machine has no such address. Behind NAT, give it as publicAddress instead",
};

/**
 * The UDP port of all lanes. The addon binds it with its first peer and gives it up with its last,
 * so in between a socket holds it that does not keep the process alive. The addon's own
 * IceUdpMuxListener cannot do that job: its `stop()` leaves the port bound.
 */
export class SharedPort {
  readonly number: number;
  readonly #host: string | undefined;
  #holder: Socket | undefined;
  #peers = 0;
  #retake: NodeJS.Timeout | undefined;

  constructor(port: number, host: string | undefined) {
    const bound = bindNow(port, host);
    if (bound instanceof Error) {
      const reason = ADVICE[bound.code ?? ""] ?? bound.message;
      const message = `UDP port ${port} cannot be bound on ${host ?? "all interfaces"}: ${reason}.`;
      throw new WebrtcError("PORT_UNAVAILABLE", message, { cause: bound });
    }
    this.#holder = bound;
    this.#host = host;
    this.number = bound.address().port;
  }

  /** Call before a peer binds the port. */
  addPeer(): void {
    this.#peers++;
    this.release();
  }

  removePeer(): void {
    if (--this.#peers === 0) this.#holdSoon();
  }

  release(): void {
    clearTimeout(this.#retake);
    this.#holder?.close();
    this.#holder = undefined;
  }

  /** The addon lets go on a thread of its own, and does not say when. */
  #holdSoon(): void {
    this.#retake = setTimeout(() => {
      const bound = bindNow(this.number, this.#host);
      if (bound instanceof Error) this.#holdSoon();
      else this.#holder = bound;
    }, RETAKE_MS).unref();
  }
}

function bindNow(port: number, host: string | undefined): Socket | NodeJS.ErrnoException {
  if (host === undefined) {
    const both = bindNow(port, "::");
    const lacksIpv6 = both instanceof Error && both.code !== "EADDRINUSE";
    return lacksIpv6 ? bindNow(port, "0.0.0.0") : both;
  }
  const family = isIPv6(host) ? 6 : 4;
  // Only the name lookup makes bind() asynchronous, so this one answers at once.
  const socket = createSocket({
    type: `udp${family}`,
    lookup: (_name, _options, done) => done(null, host, family),
  });
  let failure: Error | undefined;
  socket.on("error", (error) => (failure = error));
  socket.bind({ port, address: "host", exclusive: true });
  if (!failure) return socket.unref();
  socket.close();
  return failure;
}
