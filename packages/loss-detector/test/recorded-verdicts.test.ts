import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { requireSamples } from "../../../test/support/requirements.ts";
import { LossDetector } from "../src/index.ts";

test("gives the verdicts recorded from the C# Packet Loss Notification helper", (context) => {
  const path = requireSamples(context, "vectors/loss-verdicts.json");
  const { traces } = JSON.parse(readFileSync(path, "utf8"));
  expect(traces.length).toBeGreaterThan(0);

  for (const { name, steps } of traces) {
    const lost = [];
    const packets = [];
    const sides = [0, 1].map(() => {
      const handler = { onPacketLost: (_, index) => lost.push(index) };
      const detector = new LossDetector(handler, { maxPeerCount: 1, ackWindow: 1024 });
      detector.addPeer(0);
      return detector;
    });
    const lostAt = (detector) => {
      detector.executeLostPackets();
      return lost.splice(0);
    };
    const play = {
      send(side) {
        const bytes = new Uint8Array(9);
        const sequence = sides[side].addHeaderForPeerId(0, bytes);
        sides[side].enqueueData(0, sequence, packets.length);
        packets.push({ bytes, receiver: sides[1 - side] });
        const view = new DataView(bytes.buffer);
        return [view.getUint16(0, true), view.getUint16(2, true)];
      },
      deliver(index) {
        const { bytes, receiver } = packets[index];
        return [receiver.readHeaderOfPeerId(0, bytes), lostAt(receiver)];
      },
      remove(side) {
        sides[side].removePeer(0);
        return [lostAt(sides[side])];
      },
    };
    const played = steps.map(([kind, subject]) => [kind, subject, ...play[kind](subject)]);
    expect(played, name).toEqual(steps);
  }
});
