import { expect, test, vi } from "vitest";
import { simulateTransport, VirtualClock } from "../src/index.ts";

function opened() {
  const clock = new VirtualClock();
  const inner = { signal: vi.fn(), send: vi.fn(), close: vi.fn() };
  const host = { signal: vi.fn(), ready: vi.fn(), receive: vi.fn(), closed: vi.fn() };
  const real = { open: vi.fn(() => inner), close: vi.fn() };
  const transport = simulateTransport(real, { clock, delayMs: 10 });
  const lane = transport.open(host);
  const wire = real.open.mock.calls[0][0];
  const sendBothWays = () => {
    lane.send(Uint8Array.of(1));
    wire.receive(Uint8Array.of(2));
  };
  return { clock, inner, host, real, transport, lane, wire, sendBothWays };
}

test("packets are delayed both ways, and signalling is not", () => {
  const { clock, inner, host, lane, wire, sendBothWays } = opened();
  lane.signal("offer");
  wire.signal("answer");
  wire.ready();
  sendBothWays();
  expect(inner.signal).toHaveBeenCalledWith("offer");
  expect(host.signal).toHaveBeenCalledWith("answer");
  expect(host.ready).toHaveBeenCalledOnce();

  clock.advance(9);
  expect([inner.send.mock.calls, host.receive.mock.calls]).toEqual([[], []]);
  clock.advance(1);
  expect(inner.send).toHaveBeenCalledWith(Uint8Array.of(1));
  expect(host.receive).toHaveBeenCalledWith(Uint8Array.of(2));
});

test("one direction can be blocked, on open lanes and later ones", () => {
  const { clock, inner, host, transport, sendBothWays } = opened();
  transport.set({ loss: 1 }, "outgoing");
  sendBothWays();
  transport.open(host).send(Uint8Array.of(3));
  clock.advance(100);
  expect(inner.send).not.toHaveBeenCalled();
  expect(host.receive).toHaveBeenCalledOnce();
});

test.each([
  ["lane", ({ lane, inner }) => (lane.close(), inner.close)],
  ["far end", ({ wire, host }) => (wire.closed(), host.closed)],
  ["transport", ({ transport, real }) => (transport.close(), real.close)],
])("closing the %s is passed on and leaves nothing in flight", (_, close) => {
  const parts = opened();
  parts.sendBothWays();
  expect(close(parts)).toHaveBeenCalledOnce();
  expect(parts.clock.pendingTimers).toBe(0);
});
