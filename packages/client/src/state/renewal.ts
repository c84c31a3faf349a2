import { RaskError } from "@rask/connection";
import type { Emitter, EventReceiver, EventSender } from "@rask/connection/internal-client";
import {
  decodeEvent,
  encodeCall,
  encodeEvent,
  type Outbox,
  type Schema,
} from "@rask/replication/internal-client";
import type { ClientNotices } from "../client.ts";
import type { Settings, Welcome } from "../net/settings.ts";
import type { ClientRoom } from "./client-room.ts";
import type { Requests } from "./requests.ts";

export interface RenewedParts {
  readonly settings: Settings;
  readonly room: ClientRoom;
  readonly outbox: Outbox;
  readonly sender: EventSender;
  readonly receiver: EventReceiver;
  readonly requests: Requests;
  readonly errors: Emitter<ClientNotices>;
}

/** An event or a request that the server's new definition cannot take. */
type Unfit = [error: unknown, request: number | undefined];

/** Readies a client for its room's next life. It runs no game code, and returns what does. */
export function renew(
  parts: RenewedParts,
  welcome: Welcome,
  schema: Schema,
  isRollback: boolean,
): () => void {
  const { settings, sender, requests } = parts;
  const before = settings.schema;
  Object.assign(settings, { welcome, schema });
  parts.receiver.maxEventBytes = welcome.maxMessageBytes;
  parts.outbox.renew(schema, isRollback);
  parts.room.renew(isRollback);
  if (isRollback) {
    sender.restart(welcome.received);
    requests.end(new RaskError("OUTCOME_UNKNOWN", "The room has gone back to its last save."));
  } else sender.resume(welcome.received);
  const unfit = schema === before ? [] : carryEvents(sender, before, schema, settings.clock.now());
  return () => {
    for (const [error, id] of unfit) {
      if (id === undefined) parts.errors.emit("error", error as RaskError);
      else requests.fail(id, error as RaskError);
    }
  };
}

/** Encodes all that the server lacks anew, for its new definition. */
function carryEvents(sender: EventSender, from: Schema, to: Schema, nowMs: number): Unfit[] {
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
