// What is under way between a seat and its client, by name, so that another definition can read it.
import {
  type DecodedEvent,
  decodeReply,
  encodeCall,
  encodeEvent,
  encodeFailure,
  fitted,
  type Schema,
} from "@rask/replication/internal-server";
import type { Seat } from "../rooms/seat.ts";
import type { NamedEvent, Traffic } from "./save-format.ts";

type Warn = (message: string) => void;

export function trafficOf(seat: Seat, life: string): Traffic {
  const { schema } = seat.room.ofKind;
  const { outgoing, receiver, unheard, answers, inputs } = seat;
  const run = outgoing.waiting(life);
  return {
    ...run,
    events: run.events.map(({ fragments, bytes }) => ({
      fragments,
      ...(bytes && named(schema, bytes)),
    })),
    received: receiver.received,
    unheard: unheard.map(({ shape, id, fields }) => ({ name: shape.name, id, fields })),
    nextRequest: answers.nextId,
    appliedInput: inputs?.applied ?? 0,
    inputs: (inputs?.waiting ?? []).map(({ number, viewTick, values }) => ({
      number,
      viewTick,
      fields: schema.input!.toFields(values),
    })),
  };
}

function named(schema: Schema, bytes: Uint8Array): NamedEvent {
  const event = decodeReply(schema, bytes);
  if ("failure" in event) return event;
  const { shape, id, fields } = event;
  return { name: (id === undefined ? shape : schema.requests[shape.index]!.args).name, id, fields };
}

/** What no longer fits the definition is dropped with a warning, and a request of it is answered. */
export function restoreTraffic(seat: Seat, traffic: Traffic, warn: Warn): void {
  const { schema } = seat.room.ofKind;
  const { life, firstFragment } = traffic;
  const attempt = <Result>(what: string | undefined, work: () => Result): Result | undefined => {
    try {
      return work();
    } catch {
      return void warn(
        `A saved "${what}" that was under way does not fit the game, and is dropped.`,
      );
    }
  };
  const failed = (id: number | undefined, code: string): Uint8Array | undefined => {
    const failure = {
      code,
      reason: "",
      message: "The game changed while the request was under way.",
    };
    return id === undefined ? undefined : encodeFailure(schema, id, failure, Infinity).bytes;
  };

  const events = traffic.events.map(({ fragments, ...event }) => ({
    fragments,
    bytes: attempt(event.name, () => encoded(schema, event)) ?? failed(event.id, "OUTCOME_UNKNOWN"),
  }));
  for (const event of traffic.unheard) {
    const heard = attempt(event.name, () => decoded(schema, event));
    if (heard) seat.unheard.push(heard);
    else events.push({ fragments: 1, bytes: failed(event.id, "NO_HANDLER") });
  }
  seat.outgoing.carried = { life, firstFragment, events };
  seat.receiver.resume(traffic.received);
  seat.answers.nextId = traffic.nextRequest;
  const { input } = schema;
  const inputs = traffic.inputs.flatMap(
    ({ fields, ...rest }) =>
      attempt(
        "input",
        () => input && { ...rest, values: input.store(fitted(input, fields), true) },
      ) ?? [],
  );
  seat.inputs?.restore(traffic.appliedInput, inputs);
}

function encoded(
  schema: Schema,
  { name, id, fields, failure }: NamedEvent,
): Uint8Array | undefined {
  if (failure) return encodeFailure(schema, id!, failure, Infinity).bytes;
  if (name === undefined) return undefined;
  if (id === undefined)
    return encodeEvent(schema, name, fitted(schema.event(name), fields!), Infinity).bytes;
  const { result } = schema.request(name);
  return encodeCall(schema, result, id, fitted(result, fields!), Infinity).bytes;
}

function decoded(schema: Schema, { name, id, fields }: NamedEvent): DecodedEvent {
  const shape = id === undefined ? schema.event(name!) : schema.request(name!).args;
  return { shape, id, fields: shape.toFields(shape.store(fitted(shape, fields!), true)), bytes: 0 };
}
