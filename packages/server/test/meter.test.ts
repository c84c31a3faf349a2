import { expect, test } from "vitest";
import { limitsOf } from "../src/limits.ts";
import { addressKey } from "../src/meter/address-key.ts";
import { Meter } from "../src/meter/meter.ts";

function metered(limits = {}, resources = { size: 0, bytes: 0 }) {
  const clock = { ms: 0, now: () => clock.ms };
  const meter = new Meter({ limits: limitsOf(limits), clock, logger: { info() {} }, resources });
  const gone = [];
  function seat(name) {
    const own = meter.connect("192.0.2.1").newSeat();
    own.open(({ code }) => (gone.push([name, code]), own.close()));
    own.replaceKeptSeat();
    return own;
  }
  return { meter, clock, seat, gone };
}
const event = (length, reliable = true) => ({ bytes: new Uint8Array(length), reliable });

test("a cost can be charged to a seat later, and within another seat's work", async () => {
  const { seat, clock } = metered({ maxBacklogBytes: 8000, maxSendBytesPerSecond: 2000 });
  const [ann, bob, cat] = [seat(), seat(), seat()];
  await Promise.resolve();
  cat.hears(event(5000));
  bob.payFor(1, () => ann.payFor(0, () => cat.hears(event(1500))));
  expect([ann, bob, cat].map((each) => each.isSlowed(0))).toEqual([true, false, false]);
  expect(ann.isSlowed((clock.ms = 700))).toBe(false);
});

test("a broadcast pays for the bytes of one listener, and a tenth of an event for each", () => {
  const { seat } = metered({ maxBacklogBytes: 8000, eventsPerSecond: 10 });
  const [ann, ...others] = Array.from({ length: 101 }, seat);
  const broadcast = (sent) => ann.payFor(1, () => others.forEach((each) => each.hears(sent)));
  broadcast(event(800));
  expect(ann.isSlowed(0)).toBe(false);
  broadcast(event(1, false));
  expect(ann.isSlowed(0)).toBe(true);
});

test("an input and a broadcast to 400 at 60 a second are never slowed", () => {
  const { seat, clock } = metered();
  const [ann, ...others] = Array.from({ length: 401 }, seat);
  const aim = event(20, false);
  for (; clock.ms < 30_000; clock.ms += 1000 / 60) {
    if (ann.isSlowed(clock.ms)) expect.unreachable();
    ann.read(30);
    ann.payFor(1, () => others.forEach((each) => each.hears(aim)));
  }
  expect(ann.isSlowed(clock.ms)).toBe(false);
});

test("a client that drops its sockets loses its own seats, not its neighbour's", () => {
  const { seat, clock, gone } = metered({ maxKeptSeatsPerAddress: 2 });
  const neighbour = seat("neighbour");
  clock.ms = 60_000;
  neighbour.away();
  clock.ms = 70_000;
  for (const name of ["a", "b", "c"]) seat(name).away();
  expect(gone).toEqual([
    ["a", "SEAT_GONE"],
    ["b", "SEAT_GONE"],
  ]);
});

test("what any client needs of the resources is free, also when they change", () => {
  const { meter } = metered({}, { size: 1, bytes: 2e7 });
  const { downloads } = meter.connect("192.0.2.1");
  const copy = () => downloads.sent(2e7, false, 0);
  expect([copy(), copy()]).toEqual([0, 0]);
  downloads.offered(2e7);
  expect([copy(), copy()]).toEqual([0, 0]);
  copy();
  expect(copy()).toBeGreaterThan(10_000);
});

test("a client can ask for each of 20,000 resources at once", () => {
  const connection = metered({}, { size: 20_000, bytes: 0 }).meter.connect("192.0.2.1");
  const ask = () => connection.control(20_000 * 48, 0);
  expect(ask).not.toThrow();
  expect(() => [ask(), ask()]).toThrow("controlBytesPerSecond");
});

test("an address is remembered only while it has clients or debts", () => {
  const { meter, clock } = metered({ handshakesPerSecond: 1 });
  const debtor = meter.connect("192.0.2.1");
  debtor.entered(10_000);
  debtor.close();
  for (; clock.ms < 5000; clock.ms++)
    meter.connect(`10.0.${clock.ms >> 8}.${clock.ms & 255}`).close();
  expect(meter.addresses).toBeLessThan(300);
  expect(() => meter.connect("192.0.2.1").joinWaitMs()).toThrow("handshakesPerSecond");
});

test.for([
  ["2001:db8::1", "2001:0DB8:0:0:ffff::", true],
  ["2001:db8::1", "2001:db8::1:0:0:0:1", false],
  ["::ffff:192.0.2.1", "192.0.2.1", true],
  ["192.0.2.1", "192.0.2.2", false],
])("%s and %s are one address: %s", ([a, b, same]) => {
  expect(addressKey(a) === addressKey(b)).toBe(same);
});
