import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { loadAddon } from "../src/addon.ts";
import { webrtc as clientWebrtc } from "../src/client.ts";
import { readCandidate, rebuildDescription } from "../src/signals.ts";
import { expectDelivery, join, joined, listen, openEnd, startServer } from "./lanes.ts";

async function anOffer() {
  const end = openEnd(clientWebrtc());
  await expect.poll(() => end.signals.length).toBe(1);
  return end.signals[0];
}

test("nothing reaches an address that a client names, in a candidate or in its SDP", async () => {
  const named = await listen();
  const candidate = `candidate:1 1 udp 2130706431 127.0.0.1 ${named.port} typ host`;
  const rewrite = (text) => {
    const sdp = JSON.parse(text)
      .sdp.replace("application 9", `application ${named.port}`)
      .replace("c=IN IP4 0.0.0.0", `c=IN IP4 127.0.0.1\r\na=${candidate}`);
    return [{ candidate }, { sdp }, { candidate }].map((signal) => JSON.stringify(signal));
  };
  const { near, far } = await joined(startServer(), { rewrite });
  await expectDelivery(far, near, 1);
  expect(named.heard).toEqual([]);
});

test("a client's signals hold no address, and only credentials survive of any SDP", async () => {
  const { sdp } = JSON.parse(await anOffer());
  expect(sdp).not.toContain("candidate");
  const extra =
    "a=candidate:1 1 udp 1 localhost 9 typ host\nm=video 9 RTP/AVP 0\na=rtcp:9 IN IP4 localhost\n";
  expect(rebuildDescription(extra + sdp + extra)).toBe(sdp);
  expect(() => rebuildDescription(sdp.replace(/(ice-pwd:\S+)/, "$1\ra=candidate:1"))).toThrow(
    "ice-pwd",
  );
  expect(readCandidate("candidate:1 1 udp 1 localhost 9 typ host")).toBeUndefined();
});

test.for([
  ["text that is not JSON", () => ["{"]],
  ["null", () => ["null"]],
  ["an SDP of the wrong type", () => ['{"sdp":1}']],
  ["an SDP without a fingerprint", (offer) => [offer.replace("fingerprint", "x")]],
  ["a huge signal", (offer) => [offer + " ".repeat(20_000)]],
  ["a second offer", (offer) => [offer, offer]],
  ["endless candidates", (offer) => [offer, ...Array(1000).fill('{"candidate":""}')]],
])("%s costs only that lane", async ([, rewrite]) => {
  const server = startServer();
  const good = await joined(server);
  const bad = join(server, { rewrite });
  await expect.poll(() => bad.far.closed).toBe(1);
  await expectDelivery(good.near, good.far, 1);
});

test("a damaged offer is answered or closes its lane", async () => {
  const server = startServer();
  const { sdp } = JSON.parse(await anOffer());
  const damage = fc.tuple(
    fc.nat(sdp.length),
    fc.nat(8),
    fc.string({ unit: "binary-ascii", maxLength: 4 }),
  );
  const ends = fc.sample(damage, { seed: 7, numRuns: 200 }).map(([at, cut, text]) => {
    const end = openEnd(server);
    end.lane.signal(JSON.stringify({ sdp: sdp.slice(0, at) + text + sdp.slice(at + cut) }));
    return end;
  });
  await expect.poll(() => ends.every((end) => end.closed || end.signals.length > 0)).toBe(true);
  expect(new Set(ends.map((end) => end.closed))).toEqual(new Set([0, 1]));
  await joined(server);
});

test.for(["[]", '{"sdp":"v=0"}', '{"candidate":"x"}'])(
  "a server's %s closes the client's lane",
  async (text) => {
    const end = openEnd(clientWebrtc());
    await expect.poll(() => end.signals.length).toBe(1);
    end.lane.signal(text);
    expect(end.closed).toBe(1);
  },
);

test("stray datagrams at the port get no reply and harm no lane", async () => {
  const server = startServer();
  const { near, far } = await joined(server);
  const stray = await listen();
  const stun = Buffer.from("000100082112a442000000000000000000000000", "hex");
  for (const bytes of fc.sample(fc.uint8Array({ maxLength: 64 }), { seed: 7, numRuns: 100 })) {
    stray.socket.send(bytes, server.port, "127.0.0.1");
    stray.socket.send([stun, bytes], server.port, "127.0.0.1");
  }
  await expectDelivery(near, far, 1);
  await joined(server);
  expect(stray.heard).toEqual([]);
});

test.for(["a text message", "a second channel"])("%s closes the lane", async (fault) => {
  const peer = new (loadAddon().PeerConnection)("other", { iceServers: [] });
  const far = openEnd(startServer(), (text) => {
    const { sdp, candidate } = JSON.parse(text);
    if (sdp) peer.setRemoteDescription(sdp, "answer");
    else peer.addRemoteCandidate(candidate, "0");
  });
  peer.onStateChange(() => peer);
  peer.onLocalDescription((sdp) => far.lane.signal(JSON.stringify({ sdp })));
  const channels = [peer.createDataChannel("rask", { negotiated: true, id: 0 })];
  onTestFinished(() => {
    for (const each of [...channels, peer]) each.close();
  });
  await expect.poll(() => far.ready && channels[0].isOpen()).toBe(true);

  if (fault === "a text message") channels[0].sendMessage("hello");
  else channels.push(peer.createDataChannel("more"));
  await expect.poll(() => far.closed).toBe(1);
  expect(far.packets).toEqual([]);
});

test("a host that throws on a packet loses its lane, not the process", async () => {
  const { near, far } = await joined(startServer());
  far.packets = undefined;
  near.lane.send(Uint8Array.of(1));
  await expect.poll(() => far.closed).toBe(1);
});
