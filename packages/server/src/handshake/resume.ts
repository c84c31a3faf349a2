import { RaskError } from "@rask/connection";
import { TO_RESTART } from "@rask/connection/internal-server";
import type { Redirect } from "../lobby/room-finder.ts";
import { checkName } from "../rooms/room-names.ts";
import { refuseGame } from "./refuse-game.ts";
import type { Hello, Visitor } from "./visitor.ts";

/** The secret is the credential. A login token may have expired during the game. */
export async function resume(visitor: Visitor, hello: Hello): Promise<Redirect | undefined> {
  const { connection, parts } = visitor;
  const { finder, settings } = parts;
  const { meter } = connection;
  const restart = hello.purpose === TO_RESTART;
  const before = finder.roomHere(hello.room);
  const kind = before?.ofKind ?? settings.kinds.only;
  if (kind && hello.fingerprint !== kind.schema.fingerprint) return refuseGame(visitor, kind);
  const wait = visitor.wait(meter.resumeWaitMs(before?.seatOf(hello.secret)?.meter, restart));
  if (wait) await wait;

  const room = finder.roomHere(hello.room);
  const seat = room?.seatOf(hello.secret);
  if (seat) {
    seat.key.turn(hello.secret, hello.attempt, restart);
    if (restart) meter.entered(seat.room.world.records.size);
    visitor.finish();
    seat.resume(restart, () => parts.openSession(connection, seat, hello));
    return undefined;
  }
  const redirect = room ? undefined : await finder.find(checkName(hello.room, settings.limits));
  if (redirect) return redirect;
  throw new RaskError("SEAT_GONE", room ? "The seat was not kept." : "The game is gone.");
}
