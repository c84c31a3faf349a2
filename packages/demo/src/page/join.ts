import { type Client, connect, type RaskError } from "@rask/client";
import { type Game, game } from "../game.ts";
import { byId, fitted } from "./dom.ts";
import type { Network } from "./network.ts";

const NAMES = "Aspen Birch Cedar Clover Ember Fern Hazel Juniper Maple Moss Rowan Sorrel".split(
  " ",
);

/** Joins a room, or takes back the seat that this tab had before it was reloaded. */
export async function join(network: Network, query: URLSearchParams): Promise<Client<Game>> {
  const url = location.origin.replace(/^http/, "ws");
  const room = query.get("room") || undefined;
  const name = query.get("name") ?? NAMES[Math.floor(Math.random() * NAMES.length)]!;
  const options = {
    game,
    room,
    params: { name: fitted(name, byId("name")) },
    WebSocket: network.WebSocket,
    datagrams: network.datagrams,
  };

  // The token is stored only between two pages: a duplicated tab must not take this one's seat.
  const key = `seat ${room ?? ""}`;
  const resume = storage()?.getItem(key) ?? undefined;
  storage()?.removeItem(key);
  const client = await connect(url, { ...options, resumeToken: resume }).catch(
    (error: RaskError) => {
      if (resume && error.code !== "UNREACHABLE") return connect(url, options);
      throw error;
    },
  );
  addEventListener("pagehide", () => storage()?.setItem(key, client.resumeToken));
  return client;
}

/** Where site data is blocked, even looking at `sessionStorage` throws. */
function storage(): Storage | undefined {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}
