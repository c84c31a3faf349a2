import fc from "fast-check";
import { expect, test } from "vitest";
import { LossDetector } from "../src/index.ts";
import { coded, createEnd, header, range } from "./ends.ts";

const handler = { onPacketLost() {} };

test.each([
  { maxPeerCount: 0 },
  { maxPeerCount: undefined },
  { ackWindow: 0 },
  { ackWindow: 32_768 },
  { ackWindow: "64" },
  { reorderTolerance: 33 },
  { reorderTolerance: 0.5 },
  { maxAckDelayMs: -1 },
  { maxAckDelayMs: NaN },
  { log: true },
])("the option %o is refused by name", (bad) => {
  const create = () => new LossDetector(handler, { maxPeerCount: 1, ...bad });
  expect(create).toThrow(coded("INVALID_OPTION"));
  expect(create).toThrow(Object.keys(bad)[0]);
});

test("a missing handler or missing options are refused", () => {
  expect(() => new LossDetector({}, { maxPeerCount: 1 })).toThrow(coded("INVALID_OPTION"));
  expect(() => new LossDetector(handler)).toThrow(coded("INVALID_OPTION"));
});

test("bad calls throw their code and change nothing", () => {
  const end = createEnd({ maxPeerCount: 2 });
  const { detector } = end;
  end.at(0);
  end.send();
  end.read(header(1));
  const refuses = (code, call) => expect(call).toThrow(coded(code));

  const short = header(2, 1).subarray(0, 7);
  const misfits = [[short], ...[2, -1, 0.5, NaN].map((offset) => [header(2, 1), offset])];
  for (const args of misfits) {
    refuses("SHORT_HEADER", () => detector.addHeaderForPeerId(0, ...args));
    refuses("SHORT_HEADER", () => detector.readHeader(0, ...args));
    refuses("SHORT_HEADER", () => detector.readHeaderOfPeerId(0, ...args));
    refuses("SHORT_HEADER", () => detector.clearHeader(...args));
  }
  const methods = ["removePeer", "addHeaderForPeerId", "enqueueData", "readHeader", "needsAck"];
  for (const method of [...methods, "getDebugString", "getStats", "resetRoundTrip"]) {
    refuses("UNKNOWN_PEER", () => detector[method](1, header(2)));
  }
  for (const peerId of [2, -1, 0.5, NaN, "0", "length"]) {
    for (const method of [...methods, "addPeer"]) {
      refuses("INVALID_PEER", () => detector[method](peerId, header(2)));
    }
  }
  for (const sequence of [0, 1, 2, 40_000, 65_537, -1, 1.5, NaN, undefined]) {
    refuses("INVALID_SEQUENCE", () => detector.enqueueData(0, sequence, "data"));
  }
  for (const nowMs of [NaN, Infinity, undefined, "1"]) {
    refuses("INVALID_TIME", () => detector.update(nowMs));
  }

  expect(short).toEqual(header(2, 1).subarray(0, 7));
  expect(detector.nextTimeoutMs()).toBe(25);
  expect(end.send()).toEqual(header(2, 1, 0));
  expect(detector.getStats(0)).toMatchObject({ inFlight: 2, acked: 0, lost: 0 });
});

test("any eight bytes from a peer leave exactly one verdict for each packet", () => {
  const near = fc.oneof(fc.nat(60), fc.nat(0xffff));
  const step = fc.tuple(near, near, fc.nat({ max: 0xffff_ffff }));
  const steps = fc.array(step, { maxLength: 60, size: "max" });
  const property = fc.property(fc.nat(32), steps, (reorderTolerance, headers) => {
    const end = createEnd({ reorderTolerance });
    headers.forEach((fields, index) => {
      end.at(index * 20);
      end.send();
      end.read(header(...fields));
    });
    end.at(1e6);
    expect([...end.acked, ...end.lost].sort((x, y) => x - y)).toEqual(range(1, headers.length));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
