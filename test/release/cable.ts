import { WebSocket } from "ws";
import { readMessage } from "./decoder/message.ts";

/** A client's real WebSocket and datagram lane, with a way to break both. */
export class Cable {
  /** While true, all that either end sends is lost. */
  isDead = false;
  readonly datagrams = { sent: 0, received: 0 };
  /** What the last WELCOME named in its capability `formats`. */
  formats;
  private socket;

  get WebSocket() {
    const isDead = () => this.isDead;
    const opened = (socket) => (this.socket = socket);
    const received = (data) => {
      const bytes = new Uint8Array(data);
      const isWelcome = bytes[0] === 255 && bytes[1] === 3 && bytes[2] === 0;
      if (isWelcome) this.formats = readMessage(bytes, "server").capabilities.formats;
    };
    return class extends WebSocket {
      constructor(url, protocols) {
        super(url, protocols);
        opened(this);
      }

      send(bytes) {
        if (!isDead()) super.send(bytes);
      }

      emit(name, ...details) {
        if (name === "message") received(details[0]);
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
