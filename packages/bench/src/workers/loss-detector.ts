// What a packet's whole life costs: header, enqueue, read and verdict.
import { GCProfiler, getHeapStatistics } from "node:v8";
import { LossDetector } from "@rask/loss-detector";
import { answerCalls } from "../harness/calls.ts";
import { type Loop, timeLoops } from "../harness/loops.ts";

const PACKETS = 500_000;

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
  }) as [LossDetector<number>, LossDetector<number>];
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
  globalThis.gc!();
  const before = getHeapStatistics().used_heap_size;
  const kept = Array.from({ length: count }, create);
  globalThis.gc!();
  return (getHeapStatistics().used_heap_size - before) / kept.length;
}

const loops = {
  "bare DataView loop": bareLoop(),
  "1 peer, no clock": detectorLoop(1, 1, false),
  "1 peer": detectorLoop(1, 1, true),
  "100 peers": detectorLoop(100, 100, true),
  "1,000 peers": detectorLoop(1000, 1000, true),
  "10,000 peers": detectorLoop(10_000, 10_000, true),
  "1 active of 10,000": detectorLoop(10_000, 1, true),
};

const calls = {
  time: (rounds: number) => timeLoops(loops, PACKETS, rounds),
  allocatedBytes: () => allocatedBytesEach(loops["1 peer"]),
  idleBytes: () =>
    retainedBytes(5000, () => {
      const detector = new LossDetector(new Tally(), { maxPeerCount: 1 });
      detector.addPeer(0);
      return detector;
    }),
};
export type DetectorCalls = typeof calls;
answerCalls(calls);
