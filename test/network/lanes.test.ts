import { COPY, LANE } from "@rask/connection/internal-client";
import { encode } from "@rask/protocol-codec";
import { expect, test } from "vitest";
import { webrtc as clientWebrtc } from "../../packages/webrtc/src/client.ts";
import { webrtc } from "../../packages/webrtc/src/server.ts";
import { join } from "../support/real-game.ts";
import {
  closedWith,
  closeOf,
  coded,
  game,
  hello,
  packed,
  packet,
  rawClient,
  roomWithMate,
  upTo,
} from "./support.ts";

const [OPEN, SIGNAL] = [0, 1];

async function roomWithLanes(context, limits) {
  const transport = webrtc({ host: "127.0.0.1" });
  context.onTestFinished(() => transport.close());
  const opened = [];
  const datagrams = { open: (host) => (opened.push(host), transport.open(host)) };
  return { opened, ...(await roomWithMate(context, { datagrams, limits })) };
}

/** Sends a client's own datagrams, and others, until the server closes it. */
async function sendOnLane(context, url, datagrams) {
  const transport = clientWebrtc();
  let lane;
  const spy = { open: (host) => (lane = transport.open(host)) };
  const client = await join(context, url, { game, datagrams: spy });
  const closed = closeOf(client);
  await expect.poll(() => client.lane).toBe("datagram");
  await expect
    .poll(() => (datagrams.forEach((each) => lane.send(each)), client.status))
    .toBe("closed");
  return closed;
}

test.for([
  ["noise", Uint8Array.of(1, 2, 3)],
  ["a message that is no packet", hello()],
  ["a copy of nothing", encode({ opcode: 255, extOpcode: COPY, payload: new Uint8Array(12) })],
  ["an oversized packet", Buffer.concat([packet(1, () => {}), Buffer.alloc(2000)])],
])("%s on the lane costs only that client", async ([, datagram], context) => {
  const { url, expectPlaysOn } = await roomWithLanes(context);
  expect(await sendOnLane(context, url, [datagram])).toEqual(coded("BAD_MESSAGE"));
  await expectPlaysOn();
});

test("datagrams count toward messagesPerSecond", async (context) => {
  const limits = { messagesPerSecond: 50, messageBurst: 100 };
  const { url, expectPlaysOn } = await roomWithLanes(context, limits);
  const flood = upTo(20).map(() => packet(1, () => {}));
  expect(await sendOnLane(context, url, flood)).toEqual(coded("RATE_LIMITED", "messagesPerSecond"));
  await expectPlaysOn();
});

test("endless signalling costs only that client, and opens few lanes", async (context) => {
  const { url, opened, expectPlaysOn } = await roomWithLanes(context, { messageBurst: 500 });
  const { socket, closed } = await rawClient(context, url);
  for (const attempt of upTo(1000)) {
    socket.send(packed(LANE, { attempt, step: OPEN, text: "" }));
    socket.send(packed(LANE, { attempt, step: SIGNAL, text: '{"sdp":"v=0"}' }));
  }
  expect(await closed).toEqual(closedWith(4002, "messagesPerSecond"));
  expect(opened.length).toBeGreaterThan(0);
  expect(opened.length).toBeLessThan(10);
  await expectPlaysOn();
});
