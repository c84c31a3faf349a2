import { RaskError } from "./rask-error.ts";

/** Returns the name in its normal form, so that names which look alike are the same room. */
export function checkRoomName(name: string, maxLength: number = Infinity): string {
  // A URL cannot carry "." or ".." as a path segment.
  if (typeof name !== "string" || /^\.{0,2}$|[\p{Cc}\p{Cs}]/u.test(name)) {
    throw new RaskError("BAD_ROOM_NAME", "A room name must be printable text, not only dots.");
  }
  const normal = name.normalize();
  if ([...normal].length <= maxLength) return normal;
  throw new RaskError("BAD_ROOM_NAME", `The name is over maxRoomNameLength (${maxLength}).`);
}

/** The address of a room on the server at `url`. */
export function pathOfRoom(url: string, room: string): string {
  return url.replace(/\/?(?=[?#]|$)/, `/${encodeURIComponent(room)}`);
}
