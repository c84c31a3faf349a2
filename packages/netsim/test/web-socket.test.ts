import { expect, test } from "vitest";
import { simulateWebSocket, VirtualClock } from "../src/index.ts";

/** A socket that echoes at once, behind a delay of 50 ms each way. */
function echoing() {
  const clock = new VirtualClock();
  const log = [];
  class Echo {
    send = (bytes) => this.onmessage({ data: bytes.buffer });
    close = (code) => log.push([clock.now(), "far", code]) && this.onclose({ code });
  }
  const Lagging = simulateWebSocket(Echo, { clock, delayMs: 50 });
  const socket = new Lagging("ws://test.invalid", []);
  socket.onmessage = ({ data }) => log.push([clock.now(), ...new Uint8Array(data)]);
  socket.onclose = ({ code }) => log.push([clock.now(), "near", code]);
  return { clock, log, Lagging, socket };
}

test("messages and the close keep their order, and a loss stalls what follows", () => {
  const { clock, log, Lagging, socket } = echoing();
  const bytes = Uint8Array.of(1);
  Lagging.links.outgoing.dropNext();
  socket.send(bytes);
  socket.send(bytes.fill(2));
  socket.close(1000);
  Lagging.set({ delayMs: 5 }, "incoming");
  clock.advance(1000);
  expect(log).toEqual([
    [250, "far", 1000],
    [255, 1],
    [255, 2],
    [255, "near", 1000],
  ]);
  expect([Lagging.links, clock.pendingTimers]).toEqual([undefined, 0]);
});

test("a cut loses what is on its way, and both ends take it for the network's fault", () => {
  const { clock, log, Lagging, socket } = echoing();
  socket.send(Uint8Array.of(1));
  Lagging.cut();
  clock.advance(1000);
  expect(log).toEqual([
    [0, "far", 4005],
    [0, "near", 1006],
  ]);
});
