import { randomBytes } from "node:crypto";
import type { Clock } from "@rask/connection";
import { checkRoomName } from "@rask/connection/internal-server";
import type { Limits } from "../limits.ts";

/** What the name of an unnamed room starts with. */
export const UNNAMED = "~";
/** The most code points that Unicode's normal form turns into one. */
const MAX_DECOMPOSITION = 4;

export const isGeneratedName = (name: string): boolean => /^~[\w-]{12}$/.test(name);

export function generateName(clock: Clock): string {
  const bytes = randomBytes(9);
  const seeded = clock.random ? bytes.map(() => 256 * clock.random!()) : bytes;
  return UNNAMED + Buffer.from(seeded).toString("base64url");
}

/** Returns the name in its normal form. */
export function checkName(name: string, { maxRoomNameLength }: Limits): string {
  if (typeof name !== "string") return checkRoomName(name);
  if (isGeneratedName(name)) return name;
  // Normalizing a long run of accents takes quadratic time. What is cut here stays too long.
  const cut = [...name].slice(0, MAX_DECOMPOSITION * maxRoomNameLength + 1).join("");
  return checkRoomName(cut, maxRoomNameLength);
}
