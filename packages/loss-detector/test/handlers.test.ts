import { expect, test } from "vitest";
import { createEnd, header } from "./ends.ts";

// Of packets 1 to 7, this says that the odd ones arrived and the even ones up to 6 did not.
const ODD_ONES = header(1, 7, 0b101010);

function withSevenSent(hooks) {
  const end = createEnd({ ackWindow: 7 }, hooks);
  for (let n = 0; n < 7; n++) end.send();
  return end;
}

const actions = {
  sends: (end) => end.send(),
  "removes the peer": (end) => end.detector.removePeer(0),
  "adds the peer again": (end) => end.detector.addPeer(0),
  "reads a header": (end) => end.read(header(2, 7, 0b101010)),
  "asks for losses": (end) => end.detector.executeLostPackets(),
};

test.each(
  Object.keys(actions).flatMap((name) => [
    [name, "onAcked"],
    [name, "onLost"],
  ]),
)("no verdict is dropped or repeated when a handler %s from %s", (name, hook) => {
  const end = withSevenSent({ [hook]: (data) => data <= 2 && actions[name](end) });
  end.read(ODD_ONES);
  expect(end.acked).toEqual([1, 3, 5, 7]);
  expect(end.lost).toEqual([2, 4, 6]);
});

test("when handlers throw, all verdicts are given and the first exception comes out", () => {
  const fail = (data) => {
    throw new Error(`packet ${data}`);
  };
  const end = withSevenSent({ onAcked: fail, onLost: fail });
  expect(() => end.detector.readHeader(0, ODD_ONES)).toThrow("packet 1");
  expect(() => end.detector.executeLostPackets()).toThrow("packet 2");
  end.read(header(2, 7, 0b101010));
  expect(end.acked).toEqual([1, 3, 5, 7]);
  expect(end.lost).toEqual([2, 4, 6]);
});

test("the log gets a line for each loss, and costs no verdict if it throws", () => {
  const lines = [];
  const log = (line) => {
    lines.push(line);
    throw new Error("disk full");
  };
  const end = createEnd({ log });
  for (let n = 0; n < 3; n++) end.send();
  expect(() => end.read(header(1, 3))).toThrow("disk full");
  expect(end.lost).toEqual([1, 2]);
  expect(lines).toEqual(["peer 0: packet 1 lost", "peer 0: packet 2 lost"]);
});
