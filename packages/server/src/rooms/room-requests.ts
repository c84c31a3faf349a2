import { RaskError } from "@rask/connection";
import {
  type DecodedEvent,
  encodeCall,
  type EncodedEvent,
  encodeFailure,
  type Failure,
} from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import type { SeatMeter } from "../meter/seat-meter.ts";
import { overLimit } from "../meter/tariff.ts";
import type { Profiler } from "../profile/profiler.ts";
import type { Answers } from "./answers.ts";
import { isRefusal } from "./refusal.ts";
import type { Player } from "./room.ts";

type Handler = (args: never, player: Player) => unknown;

interface Asker {
  readonly face: Player;
  readonly meter: SeatMeter;
  readonly answers: Answers;
  answer(answer: EncodedEvent): void;
}

/** The exception's own text may hold what only the server should know. */
const FAILED: Failure = { code: "SERVER_ERROR", reason: "", message: "The server has failed." };

/** A room's request handlers. Each request gets exactly one answer. */
export class RoomRequests {
  readonly #kind: Kind;
  readonly #profiler: Profiler;
  readonly #report: (error: unknown) => void;
  readonly #handlers: Map<string, { readonly handler: Handler }> = new Map();
  /** A client must not be able to fill the log. */
  readonly #reportedMissing: Set<string> = new Set();

  constructor(kind: Kind, profiler: Profiler, report: (error: unknown) => void) {
    this.#kind = kind;
    this.#profiler = profiler;
    this.#report = report;
  }

  on(name: string, handler: Handler): () => void {
    const handlers = this.#handlers;
    const entry = { handler };
    this.#kind.schema.request(name);
    if (handlers.has(name)) {
      throw new RaskError("BAD_CALL", `The request "${name}" has a handler. Remove that first.`);
    }
    handlers.set(name, entry);
    return () => void (handlers.get(name) === entry && handlers.delete(name));
  }

  run({ shape: { name }, fields, id, bytes }: DecodedEvent, asker: Asker): void {
    const { limits } = this.#kind;
    const { answers, meter, face } = asker;
    const { handler } = this.#handlers.get(name) ?? {};
    const turnDown = ({ code, message }: RaskError): void =>
      asker.answer(this.#failure(id!, { code, reason: "", message }));
    answers.received(id!);
    if (!handler) return turnDown(this.#missing(name));
    if (answers.running.size >= limits.maxPendingRequests) {
      const what = "The player is at";
      return turnDown(overLimit("TOO_MANY_REQUESTS", what, limits, "maxPendingRequests"));
    }

    const finish = (encode: () => EncodedEvent): void => {
      answers.running.delete(turnDown);
      asker.answer(this.#orFailed(id!, encode));
    };
    const succeed = (result: unknown): void => finish(() => this.#result(name, id!, result));
    const fail = (error: unknown): void => finish(() => this.#refusal(id!, error));
    answers.running.add(turnDown);
    try {
      const result = meter.payUntilDone(bytes, () => handler(fields as never, face));
      if (result instanceof Promise) result.then(succeed, fail);
      else succeed(result);
    } catch (error) {
      fail(error);
    }
  }

  #missing(name: string): RaskError {
    const error = new RaskError("NO_HANDLER", `The room has no onRequest for "${name}".`);
    if (!this.#reportedMissing.has(name)) this.#report(error);
    this.#reportedMissing.add(name);
    this.#profiler.unhandled("request", name);
    return error;
  }

  #orFailed(id: number, encode: () => EncodedEvent): EncodedEvent {
    try {
      return encode();
    } catch (error) {
      this.#report(error);
      return this.#failure(id, FAILED);
    }
  }

  #result(name: string, id: number, result: unknown): EncodedEvent {
    // A request without a result would pass over a Refusal that is returned and not thrown.
    if (isRefusal(result)) return this.#failure(id, result);
    const { schema, limits } = this.#kind;
    return encodeCall(schema, schema.request(name).result, id, result, limits.maxMessageBytes);
  }

  #refusal(id: number, error: unknown): EncodedEvent {
    if (!isRefusal(error)) throw error;
    return this.#failure(id, error);
  }

  #failure(id: number, failure: Failure): EncodedEvent {
    const { schema, limits } = this.#kind;
    return encodeFailure(schema, id, failure, limits.maxMessageBytes);
  }
}
