import { type Client, type RaskError, resumeOrConnect } from "@rask/client";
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
  const nameKey = `name ${asked}`;
  const options = {
    game,
    room,
    params: { name: tidyName(storage()?.getItem(nameKey) ?? asked) },
    WebSocket: network.WebSocket,
    datagrams: network.datagrams,
  };

  async function enter(): Promise<Client<Game>> {
    try {
      return await resumeOrConnect(url, options);
    } catch (error) {
      if (!PASSING.includes((error as RaskError).code)) throw error;
      await waitForServer();
      return enter();
    }
  }

  const client = await enter();
  addEventListener("pagehide", () => {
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
