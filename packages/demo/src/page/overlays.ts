import { type Box, overlap } from "../draw/labels.ts";

/** Makes what lies over the field faint while it would hide one of these places in the window. */
export function makeWayFor(places: readonly Box[]): void {
  for (const overlay of document.querySelectorAll("#board, #log li, #keys, #gestures")) {
    const box = overlay.getBoundingClientRect();
    overlay.classList.toggle(
      "faint",
      places.some((place) => overlap(place, box)),
    );
  }
}
