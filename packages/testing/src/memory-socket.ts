import type { Clock, WebSocketClass, WebSocketLike } from "@rask/client";
import type { SocketLike } from "@rask/server";

const ABNORMAL_CLOSE = 1006;

/** WebSockets that lead straight to a server, for as long as it can be reached. */
export function memorySocket(
  clock: Clock,
  isReachable: () => boolean,
  accept: (socket: SocketLike, path: string) => void,
): WebSocketClass {
  return class implements WebSocketLike {
    binaryType: string = "arraybuffer";
    onopen: WebSocketLike["onopen"] = null;
    onmessage: WebSocketLike["onmessage"] = null;
    onerror: WebSocketLike["onerror"] = null;
    onclose: WebSocketLike["onclose"] = null;
    #isOpen: boolean = true;
    readonly #far: SocketLike = {
      onmessage: null,
      onclose: null,
      send: (bytes) =>
        this.#isOpen && this.onmessage?.({ data: new Uint8Array(bytes).buffer } as never),
      close: (code, reason) => this.#end(code, reason),
    };

    constructor(url: string) {
      clock.schedule(0, () => {
        if (!this.#isOpen || !isReachable()) return this.terminate();
        this.onopen?.({} as never);
        accept(this.#far, new URL(url).pathname);
      });
    }

    send(bytes: Uint8Array): void {
      if (this.#isOpen) this.#far.onmessage?.({ data: bytes } as never);
    }

    close(code: number = 1005, reason: string = ""): void {
      this.#end(code, reason);
    }

    terminate(): void {
      this.#end(ABNORMAL_CLOSE, "");
    }

    #end(code: number, reason: string): void {
      if (!this.#isOpen) return;
      this.#isOpen = false;
      this.onclose?.({ code, reason } as never);
      clock.schedule(0, () => this.#far.onclose?.({ code, reason } as never));
    }
  };
}
