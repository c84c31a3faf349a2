import { WebSocket } from "ws";

/** A client's real WebSocket and datagram lane, with a way to break both. */
export class Cable {
  /** While true, all that either end sends is lost. */
  isDead = false;
  readonly datagrams = { sent: 0, received: 0 };
  private socket;

  get WebSocket() {
    const isDead = () => this.isDead;
    const opened = (socket) => (this.socket = socket);
    return class extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols);
        opened(this);
      }

      send(bytes) {
        if (!isDead()) super.send(bytes);
      }

      emit(name, ...details) {
        return name === "message" && isDead() ? false : super.emit(name, ...details);
      }
    };
  }

  through(transport) {
    const pass = (direction, action) => (packet) => {
      if (this.isDead) return;
      this.datagrams[direction]++;
      action(packet);
    };
    return {
      open(host) {
        const lane = transport.open({
          ready: () => host.ready(),
          closed: () => host.closed(),
          signal: (text) => host.signal(text),
          receive: pass("received", (packet) => host.receive(packet)),
        });
        return {
          close: () => lane.close(),
          signal: (text) => lane.signal(text),
          send: pass("sent", (packet) => lane.send(packet)),
        };
      },
    };
  }

  /** Lets both ends notice that the WebSocket is gone. The next one works. */
  replace() {
    this.socket.once("close", () => (this.isDead = false));
    this.socket.terminate();
  }
}
