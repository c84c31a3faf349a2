// What game code hands to a room that may be on another server. It is copied in one process too, so
// that a game does not change when it moves to a cluster.
import { deserialize, serialize } from "node:v8";
import { RaskError } from "@rask/connection";

export function bytesOf(value: unknown): Uint8Array {
  try {
    return serialize(value);
  } catch (cause) {
    const message = "A user and a room's options must be data that structuredClone can copy.";
    throw new RaskError("BAD_CALL", message, { cause });
  }
}

export const valueOf = <Value>(bytes: Uint8Array): Value => deserialize(bytes) as Value;

export const copyOf = <Value>(value: Value): Value => valueOf(bytesOf(value));
