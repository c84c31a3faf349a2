import { RaskError } from "@rask/connection";
import type { Kind } from "../kinds.ts";
import { type Redirect, roomNotFound } from "../lobby/room-finder.ts";
import type { LiveRoom } from "../rooms/live-room.ts";
import type { JoinRequest } from "../rooms/room.ts";
import { badTicket } from "../rooms/tickets.ts";
import { authenticate } from "./authenticate.ts";
import { refuseGame } from "./refuse-game.ts";
import { paramsOf, type Terms, termsOf } from "./terms.ts";
import type { Hello, Visitor } from "./visitor.ts";

/** Gets the client a new seat here, or returns where it must go. A plain client has no HELLO. */
export async function join(
  visitor: Visitor,
  hello: Hello | undefined,
): Promise<Redirect | undefined> {
  const terms = termsOf(visitor, hello);
  try {
    return await joinOn(terms, visitor, hello);
  } catch (error) {
    // A ticket ends with its room.
    throw terms.ticket && (error as RaskError).code === "ROOM_NOT_FOUND" ? badTicket() : error;
  }
}

async function joinOn(
  terms: Terms,
  visitor: Visitor,
  hello: Hello | undefined,
): Promise<Redirect | undefined> {
  const { connection, parts, arrival } = visitor;
  const { finder, settings } = parts;
  const { name, match, ticket, spectator, creates } = terms;
  let turn: Promise<unknown> | undefined;
  const awaitTurn = (): Promise<unknown> =>
    (turn ??= Promise.resolve(visitor.wait(connection.meter.joinWaitMs())));

  let kindName = terms.kind;
  if (hello && kindName === undefined && name !== undefined && !settings.kinds.only) {
    // Only the room can say which game this client must have.
    await awaitTurn();
    const redirect = finder.roomHere(name) ? undefined : await finder.find(name);
    if (redirect) return redirect;
    if (!finder.roomHere(name) && !creates) throw roomNotFound();
    kindName = finder.roomHere(name)?.kind;
  }
  const kind = settings.kinds.get(kindName);
  if (hello && hello.fingerprint !== kind.schema.fingerprint) return refuseGame(visitor, kind);
  const params = paramsOf(kind, hello);
  connection.meter.checkSeats();
  await awaitTurn();
  if (!connection.isOpen) return undefined;

  const token = hello ? hello.token : arrival.token;
  const userFor = (room: string | undefined): Promise<unknown> =>
    authenticate(visitor, { token, room, kind: kind.name, params });
  const firstUser = ticket ? undefined : await userFor(name);
  const usersByRoom = new Map<string, unknown>();
  const mayEnter = (room: string): Promise<boolean> =>
    userFor(room).then(
      (user) => !!usersByRoom.set(room, user),
      () => false,
    );
  const enter = (room: LiveRoom): Promise<void> => {
    checkKind(room, kind);
    const user = ticket ? room.tickets.spend(ticket) : (usersByRoom.get(room.name) ?? firstUser);
    const request = Object.freeze({ user, params, spectator, reserved: !!ticket });
    const take = (): void => takeSeat(visitor, room, request, hello);
    return room.door.enter({ request, match, signal: visitor.signal, take });
  };
  return finder.place({
    name,
    kind,
    match,
    creates,
    mayEnter: parts.authenticate && mayEnter,
    enter: (room) => visitor.inGameCode(() => enter(room)),
    isWaiting: () => connection.isOpen,
  });
}

function checkKind(room: LiveRoom, kind: Kind): void {
  if (room.ofKind !== kind) throw new RaskError("NO_MATCH", "The room is of another kind.");
}

function takeSeat(
  visitor: Visitor,
  room: LiveRoom,
  { user, params, spectator }: JoinRequest,
  hello: Hello | undefined,
): void {
  const { connection, parts, earlyState } = visitor;
  const meter = connection.meter.newSeat();
  const seat = room.newSeat({ user, params, spectator, plain: !hello, meter });
  visitor.finish();
  connection.meter.entered(room.world.records.size);
  room.roster.admit(seat, () => parts.openSession(connection, seat, hello));
  meter.replaceKeptSeat();
  if (earlyState) seat.own?.receiveFields(earlyState);
}
