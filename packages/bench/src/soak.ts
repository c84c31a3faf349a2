// Holds many clients on one server while their connections are cut at random. After a build, from
// the repository's root:
//   npx tsx packages/bench/src/soak.ts [--clients N] [--room-size N] [--seconds N] [--seed N]
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { createRandom } from "@rask/netsim";
import { SoakClients } from "./soak-clients.ts";
import { type Request, type Sample, TICK_RATE } from "./soak-game.ts";
import { verdictsOf } from "./soak-verdicts.ts";

const SAMPLES = 20;
const CUT_ROUND_MS = 50;
/** How long a connection lasts on average. */
const CONNECTION_SECONDS = 60;
const MAX_UNNOTICED_MS = 500;
const SETTLE_MS = 30_000;

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

const { values } = parseArgs({
  options: {
    clients: { type: "string", default: "1000" },
    "room-size": { type: "string", default: "4" },
    seconds: { type: "string", default: "600" },
    seed: { type: "string", default: "1" },
  },
});
const [count, roomSize, seconds, seed] = (["clients", "room-size", "seconds", "seed"] as const).map(
  (name) =>
    /^[1-9]\d{0,4}$/.test(values[name])
      ? Number(values[name])
      : stop(`--${name} must be 1 to 99999.`),
) as [number, number, number, number];
if (!import.meta.resolve("@rask/server").includes("/dist/")) {
  stop("The soak measures the built packages. Run it from the repository's root.");
}

const child = fork(new URL("soak-server.ts", import.meta.url), [`${roomSize}`], {
  execArgv: [...process.execArgv, "--expose-gc"],
});
child.on("exit", (status, signal) => stop(`The server ended (${status ?? signal}).`));
async function ask(request?: Request): Promise<Sample> {
  if (request) child.send(request);
  return ((await once(child, "message")) as [Sample])[0];
}

console.log(
  `${count} clients at ${TICK_RATE} Hz in rooms of ${roomSize}, ${seconds} s, seed ${seed}`,
);
console.log(`Node ${process.versions.node}, ${cpus().length} x ${cpus()[0]?.model}`);
const { url } = await ask();
const empty = await ask("memory");
const clients = new SoakClients();
await clients.join(url, count);

const random = createRandom(seed);
let cutsDue = 0;
const cutter = setInterval(() => {
  for (cutsDue += (count * CUT_ROUND_MS) / 1000 / CONNECTION_SECONDS; cutsDue >= 1; cutsDue--) {
    clients.cut(Math.floor(random() * count), random() * MAX_UNNOTICED_MS);
  }
}, CUT_ROUND_MS);

const samples = [await ask("memory")];
const startedAtMs = performance.now();
const cpuAtStart = process.cpuUsage();
clients.statesSet = clients.statesSeen = 0;
for (let index = 1; index <= SAMPLES; index++) {
  await delay(Math.max(0, startedAtMs + (1000 * seconds * index) / SAMPLES - performance.now()));
  const sample = await ask("memory");
  samples.push(sample);
  const [rss, heap] = [sample.rssBytes, sample.heapBytes].map((n) => (n / 2 ** 20).toFixed(1));
  const time = ((performance.now() - startedAtMs) / 1000).toFixed(0).padStart(5);
  console.error(`${time} s  RSS ${rss} MiB  heap ${heap} MiB  ${clients.cuts} cuts`);
}
const playedMs = performance.now() - startedAtMs;
const { user, system } = process.cpuUsage(cpuAtStart);
const { statesSet, statesSeen } = clients;
clearInterval(cutter);

// What is under way must arrive before the two ends' counts can be compared.
clients.finished = true;
let last = await ask("finish");
await delay(MAX_UNNOTICED_MS);
const isSettled = (): boolean =>
  clients.away === 0 &&
  last.events.sent === clients.events.received &&
  last.events.received === clients.events.sent;
for (const untilMs = performance.now() + SETTLE_MS; !isSettled() && performance.now() < untilMs;) {
  await delay(100);
  last = await ask("counts");
}

const clientsCpuMs = (user + system) / 1000;
const run = { count, clients, empty, samples, last, playedMs, clientsCpuMs, statesSet, statesSeen };
const verdicts = verdictsOf(run);
for (const { holds, text } of verdicts) {
  console.log(`${holds === undefined ? "    " : holds ? "ok  " : "FAIL"}  ${text}`);
}
// The server ends when this process does.
process.exit(verdicts.some(({ holds }) => holds === false) ? 1 : 0);
