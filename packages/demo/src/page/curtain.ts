// What covers the field while there is no game: why, and the ways back in.
import type { RaskErrorCode } from "@rask/client";
import { COLORS } from "../game.ts";
import { byId } from "./dom.ts";

const RETRY_MS = 1000;

/** An error's own message is written for the game's developer. */
const WORDS: Partial<Record<RaskErrorCode, string>> = {
  ROOM_FULL: `This room is full: it has space for ${COLORS.length} foxes.`,
  BAD_ROOM_NAME: "This link names a room that cannot exist.",
  SERVER_FULL: "The server is full. Try again in a while.",
  SHUTDOWN: "The server has stopped.",
  SEAT_GONE: "The connection was lost for too long.",
  REPLACED: "Your fox plays on in another tab.",
  GAME_MISMATCH: "The game has been updated.",
  CLOSED: "You have left the game.",
};

type State = "loading" | "playing" | "waiting" | "ended";

export function showState(state: State, text: string = ""): void {
  document.body.dataset.state = state;
  byId("status").textContent = text;
  byId("chat").inert = byId("name").inert = state !== "playing";
}

export function showEnd(error: Error & { code?: RaskErrorCode }): void {
  const words = error.code && WORDS[error.code];
  if (!words) console.error(error);
  showState("ended", words ?? "Something went wrong. The browser's console says what.");
  byId("elsewhere").hidden = error.code !== "ROOM_FULL" && error.code !== "BAD_ROOM_NAME";
}

export function bindCurtain(query: URLSearchParams): void {
  const anyRoom = new URLSearchParams(query);
  anyRoom.delete("room");
  const buttons = {
    again: () => location.reload(),
    elsewhere: () => location.assign(`?${anyRoom}`),
  };
  for (const [id, leave] of Object.entries(buttons)) {
    byId(id).addEventListener("click", async () => {
      // Without a server, the browser would put its own error page in place of this one.
      if (!(await serverAnswers())) await waitForServer();
      leave();
    });
  }
}

export async function waitForServer(): Promise<void> {
  showState("waiting", "Waiting for the server. You will join as soon as it is back.");
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  while (!(await serverAnswers()));
}

function serverAnswers(): Promise<boolean> {
  const signal = AbortSignal.timeout(3 * RETRY_MS);
  return fetch("/", { method: "HEAD", cache: "no-store", signal }).then(
    ({ ok }) => ok,
    () => false,
  );
}
