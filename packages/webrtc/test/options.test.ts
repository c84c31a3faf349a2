import { expect, test, vi } from "vitest";
import { hostToBind, localAddresses, readPublicAddress } from "../src/addresses.ts";
import { webrtc as browserWebrtc } from "../src/browser.ts";
import { readIceServers } from "../src/ice-servers.ts";
import { nativeIceServers } from "../src/native-peer.ts";
import { joined, listen, openEnd, startServer } from "./lanes.ts";

const coded = (code) => expect.objectContaining({ code });

test("a port that another socket or transport holds is refused at once", async () => {
  const server = startServer();
  for (const { port } of [await listen(), server]) {
    expect(() => startServer({ port })).toThrow(coded("PORT_UNAVAILABLE"));
  }
  await joined(server);
});

test("the port is held between lanes, and is free after close", async () => {
  const first = startServer();
  const { port } = first;
  process.report.excludeNetwork = true;
  (await joined(first)).far.lane.close();
  // The holder is the only socket of Node's own that this process has on the port.
  const held = () =>
    process.report
      .getReport()
      .libuv.some((handle) => handle.type === "udp" && handle.localEndpoint?.port === port);
  await expect.poll(held).toBe(true);
  await joined(first);
  expect(held()).toBe(false);

  first.close();
  await joined(await vi.waitFor(() => startServer({ port }), 20_000));
});

test.for([
  { port: -1 },
  { port: 65536 },
  { port: "9000" },
  { host: "game.invalid" },
  { publicAddress: "game.invalid" },
  { publicAddress: "0.0.0.0" },
  { publicAddress: "127.0.0.1:0" },
  { publicAddress: ["127.0.0.1:70000"] },
  { iceServers: "stun:127.0.0.1" },
  { iceServers: [null] },
  { iceServers: [{ urls: "http://127.0.0.1" }] },
  { iceServers: [{ urls: "turn:127.0.0.1", username: "a", credential: "b" }] },
])("%j is refused", (options) => {
  expect(() => startServer(options)).toThrow(coded("INVALID_OPTION"));
});

test("a public address may carry a port", () => {
  expect(["127.0.0.1", "127.0.0.1:9", "::1", "[::1]:9"].map(readPublicAddress)).toEqual([
    { ip: "127.0.0.1" },
    { ip: "127.0.0.1", port: 9 },
    { ip: "::1" },
    { ip: "::1", port: 9 },
  ]);
});

test("ICE servers reach the addon with their defaults, and there are none unless named", () => {
  const servers = [{ urls: ["stun:[::1]", "turns:localhost"], username: "a", credential: "b" }];
  expect(nativeIceServers(readIceServers(servers))).toEqual([
    { hostname: "::1", port: 3478 },
    { hostname: "localhost", port: 5349, username: "a", password: "b", relayType: "TurnTls" },
  ]);
  expect(readIceServers()).toEqual([]);
});

test("every interface is advertised by default, loopback last and link-local never", () => {
  const interfaces = () => ({
    lo: [{ address: "127.0.0.1", family: "IPv4", internal: true }],
    eth0: [
      { address: "fe80::1", family: "IPv6", internal: false, scopeid: 2 },
      { address: "2001:db8::1", family: "IPv6", internal: false, scopeid: 0 },
      { address: "203.0.113.1", family: "IPv4", internal: false },
    ],
  });
  const advertised = (host) => localAddresses(host, 9, interfaces).map(({ ip }) => ip);
  expect(advertised(undefined)).toEqual(["203.0.113.1", "2001:db8::1", "127.0.0.1"]);
  expect(advertised("0.0.0.0")).toEqual(["203.0.113.1", "127.0.0.1"]);
  expect(advertised("127.0.0.1")).toEqual(["127.0.0.1"]);
});

test("a public address is bound only if it is this machine's, and nothing forwards to it", () => {
  const own = ["127.0.0.1", "203.0.113.1", "203.0.113.2", "2001:db8::1"];
  const interfaces = () => ({ eth0: own.map((address) => ({ address })) });
  const bound = (host, ...named) => hostToBind(host, 9, named.map(readPublicAddress), interfaces);
  expect(bound(undefined, "203.0.113.2")).toBe("203.0.113.2");
  expect(bound("0.0.0.0", "203.0.113.2:9")).toBe("203.0.113.2");
  expect(bound(undefined, "2001:DB8:0::1")).toBe("2001:db8::1");
  expect(bound("203.0.113.1", "203.0.113.2")).toBe("203.0.113.1");
  for (const named of [
    [],
    ["198.51.100.1"],
    ["203.0.113.2:10"],
    ["127.0.0.1"],
    ["203.0.113.2", "2001:db8::1"],
  ]) {
    expect(bound(undefined, ...named)).toBeUndefined();
  }
});

test("in a browser without WebRTC the lane closes and nothing throws", async () => {
  const end = openEnd(browserWebrtc());
  await expect.poll(() => end.closed).toBe(1);
});
