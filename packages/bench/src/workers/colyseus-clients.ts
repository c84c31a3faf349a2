import { Client } from "@colyseus/sdk";
import { runClients } from "../workload/client-side.ts";
import { packState } from "../workload/player.ts";
import type { Point } from "../workload/setup.ts";

interface State {
  readonly players?: Map<string, Point & { status: number }>;
  readonly points?: Map<string, Point>;
}

runClients(async ({ host }, port, label, onState) => {
  const room = await new Client(`http://${host}:${port}`).joinOrCreate("game", { label });
  room.onStateChange((state: State) =>
    state.players?.forEach(({ x, y, status }) => onState(x, y, status)),
  );
  return {
    send: (x, y, status) => room.sendBytes(0, packState(x, y, status)),
    entities: () => (room.state as State | undefined)?.points?.values() ?? [],
  };
});
