import { presets } from "@rask/netsim";

/** The networks on which every promise must hold. */
export const LINKS = {
  ...Object.fromEntries(
    Object.entries(presets).map(([name, preset]) => [name, { socket: preset, lane: preset }]),
  ),
  "half lost": { socket: presets.wifi, lane: { ...presets.mobile, loss: 0.5, burstLength: 1 } },
  "a fast lane beside a slow socket": { socket: { delayMs: 200 }, lane: { delayMs: 5, loss: 0.3 } },
  "a stalling socket alone": { socket: presets.awful },
};

/** The state formats of a room's two players. Cases take turns, and most rooms are mixed. */
export const formatsOf = (turn) =>
  [
    ["v2", "v1"],
    ["v2", "v2"],
    ["v1", "v2"],
    ["v1", "v1"],
    ["v2", "v1"],
  ][turn % 5];
