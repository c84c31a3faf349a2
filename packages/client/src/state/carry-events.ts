import { RaskError } from "@rask/connection";
import type { EventSender } from "@rask/connection/internal-client";
import {
  decodeEvent,
  encodeCall,
  encodeEvent,
  type Schema,
} from "@rask/replication/internal-client";

/** An event or a request that the server's new definition cannot take. */
export type Unfit = [error: unknown, request: number | undefined];

/** Encodes all that the server lacks anew, for its new definition. */
export function carryEvents(sender: EventSender, from: Schema, to: Schema, nowMs: number): Unfit[] {
  const unfit: Unfit[] = [];
  const waiting = sender.waiting().map((bytes) => decodeEvent(from, bytes));
  sender.restart(sender.firstNumber);
  for (const { shape, id, fields } of waiting) {
    try {
      const { bytes } =
        id === undefined
          ? encodeEvent(to, shape.name, fields, Infinity)
          : encodeCall(to, to.request(shape.name).args, id, fields, Infinity);
      if (!sender.add({ bytes, reliable: true }, nowMs)) {
        throw new RaskError("BACKLOG_FULL", "The events that wait are over maxBacklogBytes.");
      }
    } catch (error) {
      unfit.push([error, id]);
    }
  }
  return unfit;
}
