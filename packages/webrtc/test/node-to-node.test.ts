import { expect, test } from "vitest";
import {
  expectDelivery,
  join,
  joined,
  listen,
  openEnd,
  startRelayedServer,
  startServer,
} from "./lanes.ts";

test("packets go both ways, as they were during the call", async () => {
  const { near, far } = await joined(startServer());
  const buffer = Uint8Array.from({ length: 1200 }, (_, index) => index);
  const expected = [...buffer.subarray(3, 1103)];
  near.lane.send(buffer.subarray(3, 1103));
  far.lane.send(buffer.subarray(3, 1103));
  buffer.fill(0);
  await expect.poll(() => [near.packets, far.packets]).toEqual([[expected], [expected]]);
});

test("twenty clients share one port, and each gets its own packets", async () => {
  const server = startServer({ host: "localhost" });
  const pairs = await Promise.all(Array.from({ length: 20 }, () => joined(server)));
  pairs.forEach(({ far }, index) => far.lane.send(Uint8Array.of(index)));
  await expect
    .poll(() => pairs.map(({ near }) => near.packets))
    .toEqual(pairs.map((_, index) => [[index]]));
  for (const { far } of pairs) {
    expect(far.signals.slice(1)).toEqual([expect.stringContaining(` 127.0.0.1 ${server.port} `)]);
  }
});

test("two servers in one process do not meet", async () => {
  const [first, second] = [startServer(), startServer()];
  const [gone, kept] = [await joined(first), await joined(second)];
  first.close();
  expect(gone.far.closed).toBe(1);
  await expectDelivery(kept.near, kept.far, 1);
});

test.for(["near", "far"])("closing the %s end tells only the other host", async (side) => {
  const pair = await joined(startServer());
  const [closing, other] = side === "near" ? [pair.near, pair.far] : [pair.far, pair.near];
  closing.lane.close();
  closing.lane.send(Uint8Array.of(1));
  await expect.poll(() => other.closed).toBe(1);
  expect(closing.closed).toBe(0);
});

test("a closed transport closes each new lane, after open has returned", async () => {
  const server = startServer();
  server.close();
  const end = openEnd(server);
  expect(end.closed).toBe(0);
  await expect.poll(() => end.closed).toBe(1);
});

test("with UDP blocked from the start, the lane is ready only once the block ends", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  relay.block();
  const { near, far } = join(server);
  await expect.poll(() => relay.dropped["to-server"]).toBeGreaterThan(1);
  near.lane.send(Uint8Array.of(1));
  expect([near.ready, far.ready]).toEqual([0, 0]);
  relay.unblock();
  await expectDelivery(near, far, 2);
  expect(far.packets).not.toContainEqual([1]);
});

test("a packet lost one way is not sent again, and the other way goes on", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  const { near, far } = await joined(server);
  relay.block("to-client");
  far.lane.send(Uint8Array.of(1));
  await expectDelivery(near, far, 2);
  await expect.poll(() => relay.dropped["to-client"]).toBeGreaterThan(1);
  relay.unblock();
  for (let byte = 3; byte < 20; byte++) await expectDelivery(far, near, byte);
  expect(near.packets).not.toContainEqual([1]);
});

test("what is sent into a block is dropped, not delivered afterwards", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  const { near, far } = await joined(server);
  relay.block();
  for (let count = 0; count < 500; count++) far.lane.send(new Uint8Array(1100));
  await expect.poll(() => relay.dropped["to-client"]).toBeGreaterThan(1);
  relay.unblock();
  await expectDelivery(far, near, 1);
  // Seven packets fit the send buffer, and one more waits before it.
  expect(near.packets.filter((packet) => packet.length > 1).length).toBeLessThanOrEqual(8);
});

test("a host that controls congestion has a wide lane, which says when it is full", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  const { near, far } = await joined(server, { controlsCongestion: true });
  relay.block();
  let sent = 0;
  for (; sent < 500 && !far.lane.isFull(); sent++) far.lane.send(new Uint8Array(1144));
  expect(sent).toBeGreaterThan(45);
  expect(sent).toBeLessThan(60);
  // SCTP holds none of them back, as it would behind a congestion window.
  await expect.poll(() => relay.dropped["to-client"]).toBeGreaterThanOrEqual(sent - 1);

  relay.unblock();
  await expectDelivery(far, near, 1);
  expect(far.lane.isFull()).toBe(false);
  expect(near.packets.filter((packet) => packet.length > 1).length).toBeLessThanOrEqual(1);
  // What IPv6's least MTU leaves for UDP.
  expect(relay.longestBytes).toBeLessThanOrEqual(1232);
});

test("a packet that needs splitting ends such a lane, and later lanes split it", async (context) => {
  const { relay, server } = await startRelayedServer(context);
  const first = await joined(server, { controlsCongestion: true });
  first.far.lane.send(new Uint8Array(4096));
  await expect.poll(() => first.far.closed).toBe(1);

  const { near, far } = await joined(server, { controlsCongestion: true });
  far.lane.send(new Uint8Array(4096));
  await expect.poll(() => near.packets.map(({ length }) => length)).toEqual([4096]);
  expect(relay.longestBytes).toBeLessThanOrEqual(1232);
});

test("a STUN server that is named is asked, by either end", async () => {
  const [ofServer, ofClient] = [await listen(), await listen()];
  const naming = ({ port }) => ({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
  ofServer.socket.on("message", (request, from) => {
    // A binding success with the request's id and XOR-MAPPED-ADDRESS 127.0.0.1 at this socket.
    const reply = Buffer.from(
      `0101000c${request.toString("hex", 4, 20)}00200008000100005e12a443`,
      "hex",
    );
    reply.writeUInt16BE(ofServer.port ^ 0x2112, 26);
    if (request.length < 64) ofServer.socket.send(reply, from.port, from.address);
  });
  const { far } = await joined(startServer(naming(ofServer)), { options: naming(ofClient) });
  await expect.poll(() => far.signals.join()).toContain(` 127.0.0.1 ${ofServer.port} `);
  await expect.poll(() => ofClient.heard.length).toBeGreaterThan(0);
});
