import { type Client, connect, type RaskError } from "@rask/client";
import { type Game, game } from "../game.ts";
import { tidyName } from "../text.ts";
import { waitForServer } from "./curtain.ts";
import type { Network } from "./network.ts";

/** Failures that say nothing about the seat. */
const PASSING = ["UNREACHABLE", "CONNECTION_LOST", "SHUTDOWN"];

/** Joins a room, or takes back the seat that this tab had before it was reloaded. */
export async function join(network: Network, query: URLSearchParams): Promise<Client<Game>> {
  const url = location.origin.replace(/^http/, "ws");
  const room = query.get("room") || undefined;
  const asked = query.get("name") ?? "";
  const [seatKey, nameKey] = [`seat ${room ?? ""}`, `name ${asked}`];
  const options = {
    game,
    room,
    params: { name: tidyName(storage()?.getItem(nameKey) ?? asked) },
    WebSocket: network.WebSocket,
    datagrams: network.datagrams,
  };

  async function enter(resumeToken?: string): Promise<Client<Game>> {
    try {
      return await connect(url, { ...options, resumeToken });
    } catch (error) {
      const { code } = error as RaskError;
      if (code === "SEAT_GONE" && resumeToken) return enter();
      if (!PASSING.includes(code)) throw error;
      await waitForServer();
      return enter(resumeToken);
    }
  }

  // The token stays stored while connecting, for another reload. Then it goes, or a duplicate of
  // this tab would take the seat.
  const client = await enter(storage()?.getItem(seatKey) ?? undefined);
  storage()?.removeItem(seatKey);
  addEventListener("pagehide", () => {
    storage()?.setItem(seatKey, client.resumeToken);
    const own = [...client.entities.fox.values()].find((fox) => fox.owner === client.id);
    if (own) storage()?.setItem(nameKey, own.name);
  });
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
