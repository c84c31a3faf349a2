import type { Film } from "./film.ts";

/** For each client and tick. */
export interface Traffic {
  readonly bytesDown: number;
  readonly bytesUp: number;
  readonly messagesDown: number;
  readonly decodingUs: number;
}

const MASK_BYTES = 4;

/** A message with its WebSocket header, as in RFC 6455, section 5.2. */
function framed({ length }: Uint8Array): number {
  return length + (length < 126 ? 2 : length < 2 ** 16 ? 4 : 10);
}

/** Counts all that the ends of a film send, in the same way for each contestant and lane. */
export class Meter {
  readonly #film: Film;
  readonly #sums = { bytesDown: 0, bytesUp: 0, messagesDown: 0, decodingUs: 0 };
  #isOn: boolean = false;

  constructor(film: Film) {
    this.#film = film;
  }

  /** What is sent from now on belongs to this frame of the film. */
  beginFrame(frame: number): void {
    this.#isOn = frame > this.#film.warmUpTicks && frame < this.#film.frames.length;
  }

  down(message: Uint8Array): void {
    if (!this.#isOn) return;
    this.#sums.bytesDown += framed(message);
    this.#sums.messagesDown++;
  }

  up(message: Uint8Array): void {
    if (this.#isOn) this.#sums.bytesUp += framed(message) + MASK_BYTES;
  }

  decoding(receive: () => void): void {
    const startMs = performance.now();
    receive();
    if (this.#isOn) this.#sums.decodingUs += 1000 * (performance.now() - startMs);
  }

  read(): Traffic {
    const { clients, frames, warmUpTicks } = this.#film;
    const count = clients * (frames.length - 1 - warmUpTicks);
    const { bytesDown, bytesUp, messagesDown, decodingUs } = this.#sums;
    return {
      bytesDown: bytesDown / count,
      bytesUp: bytesUp / count,
      messagesDown: messagesDown / count,
      decodingUs: decodingUs / count,
    };
  }
}

/** What a contestant's worker offers. It throws unless all clients end with the server's values. */
export interface BytesCalls {
  play(film: Film, path: Path): Traffic | Promise<Traffic>;
}

export interface Path {
  readonly lane: "websocket" | "datagram";
  readonly roundTripMs: number;
  readonly loss: number;
  /** The clients offer no other format. */
  readonly onlyV1?: boolean;
}
