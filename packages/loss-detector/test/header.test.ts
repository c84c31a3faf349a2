import { expect, test } from "vitest";
import { createEnd, createEnds, header, range } from "./ends.ts";

test("the first header is sequence 1 and acknowledges nothing", () => {
  expect(createEnd().send()).toEqual(header(1, 0, 0));
});

test("a header is read and written at any offset of any view", () => {
  const { detector } = createEnd();
  const incoming = Buffer.concat([Buffer.alloc(4, 7), header(0x0201), Buffer.of(5)]).subarray(1);
  expect(detector.readHeaderOfPeerId(0, incoming, 3)).toBe(true);
  const payload = detector.clearHeader(incoming, 3);
  expect([...payload]).toEqual([0, 5]);
  expect(payload.buffer).toBe(incoming.buffer);

  const outgoing = new Uint8Array(12).fill(9);
  detector.addHeaderForPeerId(0, outgoing.subarray(1), 2);
  expect([...outgoing]).toEqual([9, 9, 9, 1, 0, 1, 2, 0, 0, 0, 0, 9]);
});

test.each([
  [0, 0b111],
  [29, 0xe000_0000],
  [30, 0xc000_0000],
  [31, 0x8000_0000],
  [32, 0],
  [33, 0],
  [64, 0],
])("after 3 packets and %d missed ones, every bit keeps its meaning", (missed, mask) => {
  const [a, b] = createEnds();
  for (let n = 0; n < 3; n++) b.read(a.send());
  for (let n = 0; n < missed; n++) a.send();
  b.read(a.send());
  const newest = missed + 4;
  const answer = b.sendUntracked();
  expect(answer).toEqual(header(1, newest, mask));

  a.read(answer);
  expect(a.acked).toEqual([1, 2, 3, newest].filter((n) => newest - n <= 32));
  expect(a.lost).toEqual(range(1, newest).filter((n) => !a.acked.includes(n)));
});

test("a full mask acknowledges 33 packets, oldest first, and no more", () => {
  const [a, b] = createEnds();
  for (let n = 0; n < 34; n++) b.read(a.send());
  const answer = b.sendUntracked();
  expect(answer).toEqual(header(1, 34, 0xffff_ffff));
  a.read(answer);
  expect([a.acked, a.lost]).toEqual([range(2, 34), [1]]);
});

test.each([4, 35, 32_770, 65_535])(
  "a header for the unsent sequence %d gives no verdict",
  (ack) => {
    const a = createEnd();
    for (let n = 0; n < 3; n++) a.send();
    a.read(header(1, ack, 0xffff_ffff));
    expect([a.acked, a.lost]).toEqual([[], []]);
    a.read(header(2, 3, 0b10));
    expect([a.acked, a.lost]).toEqual([[1, 3], [2]]);
  },
);

test("a packet that is not newer is ignored and never acknowledged", () => {
  const a = createEnd();
  a.send();
  a.read(header(5));
  expect([a.read(header(5, 1)), a.read(header(4, 1))]).toEqual(["refused", "refused"]);
  expect(a.acked).toEqual([]);
  expect(a.send()).toEqual(header(2, 5, 0));
});
