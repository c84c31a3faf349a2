import { expect, test } from "vitest";
import { LossDetector } from "../src/index.ts";
import { createEnd, header } from "./ends.ts";

function withPeers(...peerIds) {
  const lost = [];
  const handler = { onPacketLost: (...verdict) => lost.push(verdict) };
  const detector = new LossDetector(handler, { maxPeerCount: 65_535 });
  for (const peerId of peerIds) detector.addPeer(peerId);
  const send = (peerId, data) => {
    const packet = Buffer.alloc(9);
    detector.enqueueData(peerId, detector.addHeaderForPeerId(peerId, packet), data);
    return packet;
  };
  return { detector, lost, send };
}

test.each(["removed first", "not removed"])("an id that is reused, %s, starts clean", (how) => {
  const { detector, lost, send } = withPeers(3);
  detector.readHeader(3, header(9));
  send(3, "old");
  if (how === "removed first") detector.removePeer(3);
  detector.addPeer(3);
  expect(send(3, "new")).toEqual(header(1, 0, 0));
  expect(lost).toEqual([]);
  detector.executeLostPackets();
  expect(lost).toEqual([[3, "old", 1]]);
  expect(detector.getStats(3)).toMatchObject({ inFlight: 1, lost: 0 });
});

test("peers have their own sequences, verdicts and timeouts", () => {
  const { detector, lost, send } = withPeers(0, 7, 65_534);
  detector.update(0);
  send(65_534, "first");
  send(0, "arrives");
  detector.update(10);
  send(7, "second");
  detector.readHeader(0, header(1, 1).subarray(0, 8));
  for (const dueMs of [1025, 1035]) {
    expect(detector.nextTimeoutMs()).toBe(dueMs);
    detector.update(dueMs);
    detector.executeLostPackets();
  }
  expect(lost).toEqual([
    [65_534, "first", 1],
    [7, "second", 1],
  ]);
});

test("a full window refuses a packet, which then gets no verdict", () => {
  const a = createEnd({ ackWindow: 2 });
  a.send();
  a.send();
  expect(() => a.send()).toThrow("cannot track");
  a.read(header(1, 3, 0b01));
  a.send();
  expect([a.acked, a.lost]).toEqual([[2], [1]]);
});

test("the debug string describes one peer or all", () => {
  const { detector, send } = withPeers(1, 2);
  send(2, "data");
  expect(detector.getDebugString(2)).toMatch(/^peer 2: .*"inFlight":1.*$/);
  expect(detector.getDebugString()).toMatch(/^peer 1: .*"inFlight":0.*\npeer 2: /);
});
