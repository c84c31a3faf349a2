import { createLink, createRandom, VirtualClock } from "@rask/netsim";
import { LossDetector } from "../src/index.ts";

const ISSUED = 1;
const TRACKED = 2;
const ACCEPTED = 4;
const JUDGED = 8;
const CALLED_LOST = 16;
const HEADER_ONLY = 0;

/**
 * Two ends that follow the README's loop over simulated links. The simulation keeps its own account
 * of each packet, by an index that travels beside the bytes, and counts what breaks the rules.
 */
export function simulate({
  seed,
  packets,
  conditions,
  backConditions = conditions,
  options = {},
  gapMs = 16,
  backShare = 0.5,
  untrackedShare = 0,
}) {
  const clock = new VirtualClock();
  const random = createRandom(seed);
  const tolerance = options.reorderTolerance ?? 0;
  const result = { tracked: 0, acked: 0, lost: 0, falseLost: 0 };
  const faults = {
    falseArrived: 0,
    secondVerdicts: 0,
    missingVerdicts: 0,
    wrongReads: 0,
    unjustifiedLosses: 0,
    leftTimers: 0,
  };

  const ends = [conditions, backConditions].map((linkConditions, side) => {
    // Each packet of the other end can cause one header.
    const end = { states: new Uint8Array(packets + 1), sent: 0, newest: 0, timingOut: false };
    const judge = (index) => {
      if (end.states[index] & JUDGED) faults.secondVerdicts++;
      end.states[index] |= JUDGED;
    };
    const handler = {
      onPacketAcked(_, index) {
        judge(index);
        result.acked++;
        if (!(end.states[index] & ACCEPTED)) faults.falseArrived++;
      },
      onPacketLost(_, index) {
        judge(index);
        result.lost++;
        end.states[index] |= CALLED_LOST;
        // A header may condemn a packet only if it is out of the tolerance, and either was not
        // accepted or has left the mask.
        const behind = end.heard - index;
        const missing = !(end.states[index] & ACCEPTED) || behind > 32;
        if (!end.timingOut && !(behind > tolerance && missing)) faults.unjustifiedLosses++;
      },
    };
    end.detector = new LossDetector(handler, { maxPeerCount: 1, ...options });
    end.detector.addPeer(0);
    end.link = createLink({ clock, seed: seed * 2 + side, ...linkConditions }, (bytes) =>
      receive(ends[1 - side], end, bytes),
    );
    return end;
  });

  // The true index and the true acknowledgement come first, then the packet.
  const frame = new Uint8Array(8 + 9);
  const truth = new Uint32Array(frame.buffer, 0, 2);

  function send(end, payloadBytes, tracked) {
    const index = ++end.sent;
    truth[0] = index;
    truth[1] = end.newest;
    const sequence = end.detector.addHeaderForPeerId(0, frame, 8);
    end.states[index] = ISSUED;
    if (tracked && end.detector.enqueueData(0, sequence, index)) {
      end.states[index] |= TRACKED;
      result.tracked++;
    }
    end.link.send(frame.subarray(0, 16 + payloadBytes));
  }

  function receive(end, from, bytes) {
    const [index, heard] = new Uint32Array(bytes.buffer, 0, 2);
    const fresh = !(from.states[index] & ACCEPTED) && end.newest - index <= tolerance;
    const expected = index > end.newest ? "newest" : fresh ? "late" : "refused";
    wake(end);
    const read = end.detector.readHeader(0, bytes, 8);
    if (read !== expected) faults.wrongReads++;
    if (read !== "refused") from.states[index] |= ACCEPTED;
    if (read === "newest") [end.newest, end.heard] = [index, heard];
    // A header can also shorten the timeout, so its own losses are told apart by the clock.
    end.timingOut = end.detector.nextTimeoutMs() <= clock.now();
    end.detector.executeLostPackets();
    rest(end);
  }

  function wake(end) {
    end.detector.update(clock.now());
    end.timingOut = true;
    end.detector.executeLostPackets();
  }

  function rest(end) {
    if (end.detector.needsAck(0)) send(end, HEADER_ONLY, false);
    const dueMs = end.detector.nextTimeoutMs();
    if (dueMs === end.dueMs) return;
    end.cancel?.();
    end.dueMs = dueMs;
    if (dueMs === undefined) return;
    end.cancel = clock.schedule(dueMs - clock.now(), () => {
      end.dueMs = undefined;
      wake(end);
      rest(end);
    });
  }

  for (let count = 0; count < packets; count++) {
    const end = ends[random() < backShare ? 1 : 0];
    wake(end);
    send(end, 1, random() >= untrackedShare);
    rest(end);
    clock.advance(random() * 2 * gapMs);
  }
  clock.advance(600_000);

  faults.leftTimers = clock.pendingTimers;
  for (const { states } of ends) {
    for (const state of states) {
      if (state & TRACKED && !(state & JUDGED)) faults.missingVerdicts++;
      if (state & CALLED_LOST && state & ACCEPTED) result.falseLost++;
    }
  }
  const broken = Object.entries(faults).filter(([, count]) => count > 0);
  return { ...result, faults: Object.fromEntries(broken) };
}
