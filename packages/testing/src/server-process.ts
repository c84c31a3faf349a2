import type { Clock, RoomStore, SocketLike } from "@rask/server";

const ABNORMAL_CLOSE = 1006;

/** All by which one server reaches the world, so that a test can cut it off as a crash would. */
export class ServerProcess {
  isAlive: boolean = true;
  readonly clock: Clock;
  readonly #timers = new Set<() => void>();
  readonly #sockets = new Set<SocketLike>();

  constructor(clock: Clock & { random(): number; waitFor(work: Promise<unknown>): void }) {
    this.clock = {
      now: () => clock.now(),
      random: clock.random,
      waitFor: (work) => clock.waitFor(work),
      schedule: (delayMs, callback) => {
        if (!this.isAlive) return () => {};
        const cancel = clock.schedule(delayMs, () => {
          this.#timers.delete(cancel);
          callback();
        });
        this.#timers.add(cancel);
        return () => void (this.#timers.delete(cancel) && cancel());
      },
    };
  }

  adopt(socket: SocketLike): SocketLike {
    this.#sockets.add(socket);
    return socket;
  }

  /** A dead server's calls never return. */
  guard(store: RoomStore): RoomStore {
    const guarded =
      (method: keyof RoomStore) =>
      (...args: unknown[]) =>
        this.isAlive ? Reflect.apply(store[method], store, args) : new Promise(() => {});
    const methods = ["open", "take", "write", "release", "remove", "close"] as const;
    return Object.fromEntries(methods.map((name) => [name, guarded(name)])) as unknown as RoomStore;
  }

  kill(): void {
    this.isAlive = false;
    for (const cancel of this.#timers) cancel();
    for (const socket of this.#sockets) {
      socket.onmessage = socket.onclose = null;
      socket.close(ABNORMAL_CLOSE, "");
    }
  }
}
