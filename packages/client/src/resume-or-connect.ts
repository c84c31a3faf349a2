import type { RaskError } from "@rask/connection";
import { clockOf } from "@rask/connection/internal-client";
import type { Game } from "@rask/replication";
import type { Client } from "./client.ts";
import { connect } from "./connect.ts";
import type { ConnectOptions } from "./options.ts";
import { sha256 } from "./resources/sha256.ts";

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
  const { kind, spectator = false, token, room, ticket, clock = clockOf(globalThis) } = options;
  // A resume skips `authenticate`, so another login in this tab must not find the seat.
  const login = token && (await sha256(new TextEncoder().encode(token), clock));
  const key = `rask-seats ${JSON.stringify([url, kind, spectator, login])}`;
  const left = seatsAt(key).find(
    (seat) => (room ?? seat.room) === seat.room && (ticket ?? seat.ticket) === seat.ticket,
  );
  const resumeToken = left?.resumeToken ?? options.resumeToken;
  const client = await join(url, { ...options, resumeToken }).catch((error: RaskError) => {
    if (!resumeToken || error.code !== "SEAT_GONE") throw error;
    return join(url, { ...options, resumeToken: undefined });
  });

  // The token stays while connecting, for another reload. Then it goes, or a duplicate of this tab
  // would take the seat. It counts the events that were delivered, so it is stored as the page goes.
  const others = (): LeftSeat[] =>
    seatsAt(key).filter((seat) => seat.room !== client.room && seat.room !== left?.room);
  const forget = (): void => store(key, others());
  const remember = (): void =>
    store(key, [{ room: client.room, ticket, resumeToken: client.resumeToken }, ...others()]);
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

function seatsAt(key: string): LeftSeat[] {
  return withStorage((tab) => JSON.parse(tab.getItem(key) ?? "[]") as LeftSeat[]) ?? [];
}

function store(key: string, seats: LeftSeat[]): void {
  withStorage((tab) =>
    seats.length > 0 ? tab.setItem(key, JSON.stringify(seats)) : tab.removeItem(key),
  );
}

/** Where site data is blocked, even looking at `sessionStorage` throws, and a reload is a new player. */
function withStorage<Result>(use: (tab: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}
