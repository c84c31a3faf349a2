import {
  type Capabilities,
  FIRST_REQUEST,
  type HELLO,
  knownExtensions,
  LONG_EVENTS,
  type Payload,
  SAVED,
  SHORT_EVENT_BYTES,
  SPECTATOR,
  UNBROKEN,
  type WELCOME,
  type Wire,
} from "@rask/connection/internal-server";
import { standingOf } from "../rooms/room-saver.ts";
import { lifeIn } from "../rooms/seat-key.ts";
import type { Seat } from "../rooms/seat.ts";

/** Also starts the seat's events anew, from what the client says it has. */
export function welcomeFor(
  { wire, datagrams }: { wire: Wire; datagrams: unknown },
  seat: Seat,
  hello: Payload<typeof HELLO>,
  formats: Capabilities,
): Payload<typeof WELCOME> {
  const { id, key, room, outgoing, receiver, answers, spectator } = seat;
  const { limits, tickRate, sendRate } = room.ofKind;
  const capabilities = new Map(formats);
  if (spectator) capabilities.set(SPECTATOR, new Uint8Array());
  if (limits.maxMessageBytes > SHORT_EVENT_BYTES) {
    capabilities.set(LONG_EVENTS, new Uint8Array());
  }
  if (answers.nextId > 0) {
    capabilities.set(FIRST_REQUEST.name, wire.bytesOf(FIRST_REQUEST, answers.nextId));
  }
  const life = room.saver?.life;
  const standing = hello.secret ? standingOf(life, lifeIn(hello.secret)) : UNBROKEN;
  if (life) capabilities.set(SAVED.name, wire.bytesOf(SAVED, standing));
  receiver.resume(receiver.received);
  return {
    ...limits,
    knows: knownExtensions(!!datagrams),
    player: id,
    room: room.name,
    secret: key.secret + (life?.id ?? ""),
    received: receiver.received,
    firstFragment: outgoing.sender.resume(standing === UNBROKEN ? hello.received : 0),
    tick: room.tick,
    tickRate,
    sendRate,
    capabilities,
  };
}
