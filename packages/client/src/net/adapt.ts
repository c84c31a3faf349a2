import { asRaskError } from "@rask/connection/internal-client";
import { AdaptedSchema, type Schema } from "@rask/replication/internal-client";

/** The schema to speak with a server that has sent its definition of the game. */
export function adapt(own: Schema, definition: string): Schema {
  try {
    const schema = new AdaptedSchema(own.game, definition);
    return schema.fingerprint === own.fingerprint ? own : schema;
  } catch (error) {
    throw asRaskError(error, "GAME_MISMATCH");
  }
}
