import { RaskError } from "@rask/connection";
import { KIND, WATCH } from "@rask/connection/internal-server";
import { answerTo } from "../directory/answer.ts";
import { isListed, MAX_LISTED_ROOMS, packRooms } from "../lobby/listings.ts";
import { parseMatch } from "../rooms/metadata.ts";
import { authenticate } from "./authenticate.ts";
import { textOf } from "./terms.ts";
import type { Hello, Visitor } from "./visitor.ts";

/** Sends the list of rooms, and to a watcher its changes too. */
export async function list(visitor: Visitor, hello: Hello): Promise<undefined> {
  const { connection, parts } = visitor;
  const { wire, directory, settings, watchers } = parts;
  const kind = textOf(wire, hello, KIND);
  const filter = { kind, match: parseMatch(hello.match) };
  if (kind !== undefined) settings.kinds.get(kind);
  await visitor.wait(connection.meter.listingWaitMs());
  await authenticate(visitor, { token: hello.token, room: undefined, kind, params: {} });

  if (hello.capabilities.has(WATCH.name)) {
    await watchers.prepare();
    if (!connection.isOpen) return;
    visitor.finish();
    return void parts.openWatch(connection, filter);
  }
  const rooms = (await answerTo(directory.list())).filter((room) => isListed(room, filter));
  visitor.publish(packRooms(wire, rooms.slice(0, MAX_LISTED_ROOMS)));
  connection.fail(new RaskError("CLOSED", "The list is complete."));
}
