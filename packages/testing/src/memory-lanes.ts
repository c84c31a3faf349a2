import type { DatagramTransport, LaneHost } from "@rask/server";

interface Attempt {
  readonly client: LaneHost;
  server?: LaneHost;
}

/** Datagram lanes that lose nothing. The client's end names its attempt, and the server's joins it. */
export class MemoryLanes {
  readonly #attempts = new Map<string, Attempt>();
  #count = 0;

  readonly client: DatagramTransport = {
    open: (host) => {
      const attempt: Attempt = { client: host };
      const name = `${++this.#count}`;
      this.#attempts.set(name, attempt);
      host.signal(name);
      return {
        signal: () => host.ready(),
        send: (packet) => attempt.server?.receive(packet),
        close: () => void this.#attempts.delete(name),
      };
    },
  };

  readonly server: DatagramTransport = {
    open: (host) => {
      let attempt: Attempt | undefined;
      return {
        signal: (name) => {
          attempt = this.#attempts.get(name);
          if (!attempt) return host.closed();
          attempt.server = host;
          host.signal("joined");
          host.ready();
        },
        send: (packet) => attempt?.client.receive(packet),
        close() {},
      };
    },
  };
}
