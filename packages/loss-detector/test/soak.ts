// Runs packets over every preset and checks each verdict against what the link really did.
import { parseArgs } from "node:util";
import { presets } from "@rask/netsim";
import { simulate } from "./simulation.ts";

const { values } = parseArgs({
  options: {
    packets: { type: "string", default: "10000000" },
    seed: { type: "string", default: "1" },
  },
});
const packets = Number(values.packets);
const seed = Number(values.seed);
if (!Number.isSafeInteger(packets) || packets < 1 || !Number.isSafeInteger(seed)) {
  console.error("Usage: soak [--packets N for each preset] [--seed N]");
  process.exit(2);
}

const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(4)}%`;
for (const [name, conditions] of Object.entries(presets)) {
  const { tracked, lost, falseLost, faults } = simulate({ seed, packets, conditions });
  const held = Object.keys(faults).length === 0;
  console.log(
    `${name}: ${tracked} packets, ${percent(lost, tracked)} "lost", ` +
      `${percent(falseLost, tracked)} falsely (${percent(falseLost, lost)} of the "lost"), ` +
      (held ? `no false "arrived", one verdict each` : `FAILED ${JSON.stringify(faults)}`),
  );
  if (!held) process.exitCode = 1;
}
