import type { RaskError } from "@rask/connection";
import type { Game } from "@rask/replication";
import type { Client } from "./client.ts";
import { connect } from "./connect.ts";
import type { ConnectOptions } from "./options.ts";

/** What a page leaves for the next in its tab. */
interface LeftSeat {
  readonly room: string;
  readonly ticket?: string;
  readonly resumeToken: string;
}

/** Like `connect`, but a page that has been reloaded takes its seat back. */
export function resumeOrConnect<const G extends Game = Record<never, never>>(
  url: string,
  options: ConnectOptions<G> = {},
): Promise<Client<G>> {
  return keepingSeat(connect, url, options);
}

export async function keepingSeat<G extends Game>(
  join: typeof connect,
  url: string,
  options: ConnectOptions<G>,
): Promise<Client<G>> {
  const { kind = "", spectator, room, ticket } = options;
  const key = `rask-seat ${JSON.stringify([url, kind, !!spectator])}`;
  const left = withStorage((tab) => JSON.parse(tab.getItem(key) ?? "null") as LeftSeat | null);
  const fits = left && (room ?? left.room) === left.room && (ticket ?? left.ticket) === left.ticket;
  const resumeToken = fits ? left.resumeToken : options.resumeToken;
  const client = await join(url, { ...options, resumeToken }).catch((error: RaskError) => {
    if (!resumeToken || error.code !== "SEAT_GONE") throw error;
    return join(url, { ...options, resumeToken: undefined });
  });

  // The token stays while connecting, for another reload. Then it goes, or a duplicate of this tab
  // would take the seat. It counts the events that were delivered, so it is stored as the page goes.
  const forget = (): void => withStorage((tab) => tab.removeItem(key));
  const remember = (): void => {
    const seat: LeftSeat = { room: client.room, ticket, resumeToken: client.resumeToken };
    withStorage((tab) => tab.setItem(key, JSON.stringify(seat)));
  };
  forget();
  globalThis.addEventListener?.("pagehide", remember);
  globalThis.addEventListener?.("pageshow", forget);
  client.on("close", ({ code }) => {
    // A page that the game has outgrown gets its seat back by a reload.
    if (code === "GAME_MISMATCH") return;
    globalThis.removeEventListener?.("pagehide", remember);
    globalThis.removeEventListener?.("pageshow", forget);
  });
  return client;
}

/** Where site data is blocked, even looking at `sessionStorage` throws, and a reload is a new player. */
function withStorage<Result>(use: (tab: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
