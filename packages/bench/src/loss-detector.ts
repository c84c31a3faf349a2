// What a packet's whole life costs: header, enqueue, read and verdict.
// Run: npx tsx packages/bench/src/loss-detector.ts
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { GCProfiler, getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import type * as Package from "@rask/loss-detector";
import { buildSync } from "esbuild";

const PACKETS = 500_000;
const ROUNDS = 21;
const PEER_COUNTS = [1, 100, 1000, 10_000];

type Loop = (packets: number) => void;

function bundle(names: string, minify: boolean): string {
  const resolveDir = fileURLToPath(new URL("../../loss-detector/src", import.meta.url));
  return buildSync({
    stdin: { contents: `export ${names} from "./index.ts"`, resolveDir },
    bundle: true,
    minify,
    format: "esm",
    target: "es2022",
    write: false,
  }).outputFiles[0]!.text;
}

/** Today's source as one module, the way it is published. */
async function load(): Promise<typeof Package> {
  const folder = mkdtempSync(join(tmpdir(), "rask-bench-"));
  try {
    const path = join(folder, "loss-detector.mjs");
    writeFileSync(path, bundle("*", false));
    return await import(pathToFileURL(path).href);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const { LossDetector } = await load();

function bareLoop(): Loop {
  const view = new DataView(new ArrayBuffer(16));
  return (packets) => {
    let sum = 0;
    for (let index = 0; index < packets; index++) {
      view.setUint16(0, index, true);
      view.setUint16(2, index - 1, true);
      view.setUint32(4, ~index, true);
      sum ^= view.getUint16(0, true) ^ view.getUint16(2, true) ^ view.getUint32(4, true);
    }
    view.setInt32(8, sum);
  };
}

class Tally {
  acked = 0;
  onPacketAcked(): void {
    this.acked++;
  }
  onPacketLost(): void {
    throw new Error("A packet was reported lost, and none is");
  }
}

/**
 * Two detectors take turns, so each packet is tracked and brings the verdict on one of the other's.
 * `active` of the `added` peers take part. With a clock, 1,024 packets make a millisecond.
 */
function detectorLoop(added: number, active: number, clocked: boolean): Loop {
  const tally = new Tally();
  const [left, right] = [0, 1].map(() => {
    const detector = new LossDetector<number>(tally, { maxPeerCount: added });
    for (let peerId = 0; peerId < added; peerId++) detector.addPeer(peerId);
    return detector;
  }) as [Package.LossDetector<number>, Package.LossDetector<number>];
  const bytes = new Uint8Array(16);
  let nowMs = 0;
  let peerId = 0;
  return (packets) => {
    tally.acked = 0;
    let from = left;
    let to = right;
    for (let index = 0; index < packets; index++) {
      from.enqueueData(peerId, from.addHeaderForPeerId(peerId, bytes), index);
      to.readHeaderOfPeerId(peerId, bytes);
      to.executeLostPackets();
      const sender = from;
      from = to;
      to = sender;
      if (index & 1 && ++peerId === active) peerId = 0;
      if (clocked && (index & 1023) === 0) {
        // A fraction, as a real clock gives: engines store those differently.
        left.update((nowMs += 1.01));
        right.update(nowMs);
      }
    }
    if (tally.acked < packets - active) throw new Error(`${tally.acked} of ${packets} verdicts`);
  };
}

const cases = new Map<string, Loop>([
  ["bare DataView loop", bareLoop()],
  ["1 peer, no clock", detectorLoop(1, 1, false)],
  ...PEER_COUNTS.map((n): [string, Loop] => [`${n} active`, detectorLoop(n, n, true)]),
  ["1 active of 10000", detectorLoop(10_000, 1, true)],
]);

// The cases alternate, so that a busy moment on the machine does not fall on one alone.
const samples = new Map([...cases.keys()].map((name) => [name, [] as number[]]));
for (let round = -3; round < ROUNDS; round++) {
  for (const [name, loop] of cases) {
    const start = performance.now();
    loop(PACKETS);
    if (round >= 0) samples.get(name)!.push(((performance.now() - start) * 1e6) / PACKETS);
  }
}

function quantile(name: string, share: number): number {
  return samples.get(name)!.toSorted((a, b) => a - b)[Math.round(share * (ROUNDS - 1))]!;
}

function ratio(name: string, base: string): number {
  return quantile(name, 0.5) / quantile(base, 0.5);
}

function report(name: string, value: number, unit: string, atMost?: number): void {
  const verdict = value <= atMost! ? "met" : "MISSED";
  const target = atMost === undefined ? "" : `  target at most ${atMost}: ${verdict}`;
  console.log(`${name.padEnd(46)}${value.toFixed(2).padStart(9)} ${unit}${target}`);
}

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;

/** The heap's growth, plus whatever was collected on the way. */
function allocatedBytesEach(loop: Loop): number {
  const packets = 4 * PACKETS;
  const profiler = new GCProfiler();
  profiler.start();
  let bytes = -getHeapStatistics().used_heap_size;
  loop(packets);
  bytes += getHeapStatistics().used_heap_size;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  return bytes / packets;
}

function retainedBytes(count: number, create: () => unknown): number {
  collectGarbage();
  const before = getHeapStatistics().used_heap_size;
  const kept = Array.from({ length: count }, create);
  collectGarbage();
  return (getHeapStatistics().used_heap_size - before) / kept.length;
}

console.log(`ns for each packet: median (quartiles) of ${ROUNDS} runs of ${PACKETS} packets`);
for (const name of cases.keys()) {
  const [low, median, high] = [0.25, 0.5, 0.75].map((share) => quantile(name, share).toFixed(2));
  console.log(`${name.padEnd(46)}${median!.padStart(9)} (${low} to ${high})`);
}
console.log();
report("life / bare loop", ratio("1 active", "bare DataView loop"), "x", 8);
report("life without a clock / bare loop", ratio("1 peer, no clock", "bare DataView loop"), "x", 8);
report("10000 peers / 1, one active (target: flat)", ratio("1 active of 10000", "1 active"), "x");
report("10000 peers / 1, all active (cache included)", ratio("10000 active", "1 active"), "x");

// Measuring and `update` allocate a little. The smallest object would add 12 or more.
const garbage = allocatedBytesEach(cases.get("1 active")!);
report("allocated for each packet (0, within noise)", garbage, "bytes", 0.1);
const instanceBytes = retainedBytes(5000, () => {
  const detector = new LossDetector(new Tally(), { maxPeerCount: 1 });
  detector.addPeer(0);
  return detector;
});
report("a detector with one idle peer", instanceBytes, "bytes");
report("package, minified and gzipped", gzipSync(bundle("*", true)).length, "bytes", 4000);
report("LossDetector alone", gzipSync(bundle("{ LossDetector }", true)).length, "bytes");
