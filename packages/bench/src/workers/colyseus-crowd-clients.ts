import { Client } from "@colyseus/sdk";
import { runCrowdClients } from "../workload/crowd/client-side.ts";
import type { Point } from "../workload/setup.ts";

runCrowdClients(async ({ host }, port, onUpdates) => {
  const room = await new Client(`http://${host}:${port}`).joinOrCreate("game", { label: "crowd" });
  const bodies = (): Map<string, Point> | undefined => room.state?.bodies;
  const inView = (): number => bodies()?.size ?? 0;
  // Every body moves in every tick, and a patch leaves none out.
  room.onStateChange(() => onUpdates(inView()));
  return {
    steer: (direction) => room.sendBytes(0, Uint8Array.of(direction)),
    inView,
    bodies: () => [...(bodies()?.values() ?? [])],
  };
});
