import { RaskError } from "@rask/connection";
import { DEFINITION } from "@rask/connection/internal-server";
import { definitionJson } from "@rask/replication/internal-server";
import type { Kind } from "../kinds.ts";
import type { Visitor } from "./visitor.ts";

/** A client that can adapt to the definition comes back with its fingerprint. */
export async function refuseGame(visitor: Visitor, kind: Kind): Promise<never> {
  if (kind.admitOutdated) {
    await visitor.wait(visitor.connection.meter.listingWaitMs());
    visitor.publish(visitor.parts.wire.pack(DEFINITION, definitionJson(kind.schema.game)));
  }
  const advice = "Give both the same `game`, or reload the page.";
  throw new RaskError(
    "GAME_MISMATCH",
    `Client and server have different game definitions. ${advice}`,
  );
}
