import { expect } from "vitest";
import { LossDetector } from "../src/index.ts";

export const coded = (code) => expect.objectContaining({ name: "LossDetectorError", code });

export const range = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** A packet with one byte of payload, made without the detector's own code. */
export function header(sequence, ack = 0, mask = 0) {
  const packet = Buffer.alloc(9);
  packet.writeUInt16LE(sequence, 0);
  packet.writeUInt16LE(ack, 2);
  packet.writeUInt32LE(mask, 4);
  return packet;
}

/** A detector with peer 0. A packet's data is its count from 1, which does not wrap. */
export function createEnd(options = {}, hooks = {}) {
  const acked = [];
  const lost = [];
  const detector = new LossDetector(
    {
      onPacketAcked: (_, data) => (acked.push(data), hooks.onAcked?.(data)),
      onPacketLost: (_, data) => (lost.push(data), hooks.onLost?.(data)),
    },
    { maxPeerCount: 1, ...options },
  );
  detector.addPeer(0);
  let count = 0;
  return {
    detector,
    acked,
    lost,
    send() {
      const packet = Buffer.alloc(9);
      if (!detector.enqueueData(0, detector.addHeaderForPeerId(0, packet), ++count)) {
        throw new Error("cannot track");
      }
      return packet;
    },
    sendUntracked(length = 9) {
      const packet = Buffer.alloc(length);
      detector.addHeaderForPeerId(0, packet);
      count++;
      return packet;
    },
    answer() {
      return this.sendUntracked(8);
    },
    read(packet) {
      const result = detector.readHeader(0, packet);
      detector.executeLostPackets();
      return result;
    },
    at(nowMs) {
      detector.update(nowMs);
      detector.executeLostPackets();
    },
  };
}

export const createEnds = (options) => [createEnd(options), createEnd(options)];
