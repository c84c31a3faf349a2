import { RaskError } from "@rask/connection";
import { SAVED, TO_RESTART, UNBROKEN } from "@rask/connection/internal-server";
import type { Redirect } from "../lobby/room-finder.ts";
import { checkName } from "../rooms/room-names.ts";
import { standingOf } from "../rooms/room-saver.ts";
import { lifeIn } from "../rooms/seat-key.ts";
import type { Seat } from "../rooms/seat.ts";
import { refuseGame } from "./refuse-game.ts";
import type { Hello, Visitor } from "./visitor.ts";

/** The secret is the credential. A login token may have expired during the game. */
export async function resume(visitor: Visitor, hello: Hello): Promise<Redirect | undefined> {
  const { connection, parts } = visitor;
  const { finder, settings } = parts;
  const known = finder.roomHere(hello.room)?.seatOf(hello.secret);
  const wait = visitor.wait(
    connection.meter.resumeWaitMs(known?.meter, hello.purpose === TO_RESTART),
  );
  if (wait) await wait;
  if (!finder.roomHere(hello.room)) {
    const redirect = await finder.find(checkName(hello.room, settings.limits));
    if (redirect) return redirect;
  }

  const room = finder.roomHere(hello.room);
  const kind = room?.ofKind ?? settings.kinds.only;
  if (kind && hello.fingerprint !== kind.schema.fingerprint) return refuseGame(visitor, kind);
  if (room?.restored && !room.setup.isDone) await room.setup.whenDone();
  if (!connection.isOpen) return undefined;
  if (room?.ending) throw room.ending;
  const seat = room?.seatOf(hello.secret);
  if (!seat)
    throw new RaskError("SEAT_GONE", room ? "The seat was not kept." : "The game is gone.");
  takeBack(visitor, seat, hello);
  return undefined;
}

function takeBack(visitor: Visitor, seat: Seat, hello: Hello): void {
  const { connection, parts } = visitor;
  const { saver, world } = seat.room;
  const isReload = hello.purpose === TO_RESTART;
  const life = lifeIn(hello.secret);
  const standing = standingOf(saver?.life, life);
  if (standing !== UNBROKEN && !isReload && !hello.capabilities.has(SAVED.name)) {
    throw new RaskError("SEAT_GONE", "The room was restored, which this client cannot follow.");
  }
  seat.key.turn(hello.secret, hello.attempt, isReload);
  if (isReload) {
    connection.meter.entered(world.records.size);
    saver?.soon();
  }
  visitor.finish();
  seat.resume({ isReload, standing, life, received: hello.received }, () =>
    parts.openSession(connection, seat, hello),
  );
}
