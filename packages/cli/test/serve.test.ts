import { readFileSync } from "node:fs";
import { join as joinPath } from "node:path";
import { fileURLToPath } from "node:url";
import { connect, listRooms } from "@rask/client";
import { webrtc } from "@rask/webrtc/client";
import { expect, test } from "vitest";
import { metricsOf, runRask, startServe } from "../../../test/support/rask-command.ts";
import { join, plainClient } from "../../../test/support/real-game.ts";
import { folderOf, HERO, mp3, png, write } from "../../server/test/resources/folders.ts";
import { game } from "./games/racing.ts";

const RACING = fileURLToPath(new URL("games/racing.ts", import.meta.url));
const closeOf = (client) => new Promise((resolve) => client.on("close", resolve));

test("--version and --help tell what is installed", async (context) => {
  const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url)));
  expect(await runRask(context, ["--version"])).toMatchObject({
    status: 0,
    stdout: `${version}\n`,
  });
  const help = await runRask(context, ["--help"]);
  expect(help.stdout).toMatch(/^ +serve .*^ +inspect .*^ +loadtest /ms);
  expect(help.status).toBe(0);
});

test.for(["init", "serve", "inspect", "loadtest"])(
  "the README has every flag of %s",
  async (name, context) => {
    const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
    const flags = (await runRask(context, [name, "--help"])).stdout.match(/(?<=^ {2})--[a-z-]+/gm);
    expect(flags.filter((flag) => !new RegExp(`\`${flag}[ \`]`).test(readme))).toEqual([]);
  },
);

test("a folder is listed and delivered, and Ctrl-C ends a running game at once", async (context) => {
  const rask = await startServe(context, [folderOf({ ...HERO, "jump.mp3": mp3() })]);
  expect(rask.url).toMatch(/^ws:\/\/127\.0\.0\.1:\d+$/);
  const names = ["hero/hero.json", "hero/hero_2.png", "jump.mp3"];
  expect(rask.stdout.match(/(?<=^Loaded )\S+/gm).sort()).toEqual(names);

  const client = await join(context, rask.url);
  await client.loaded();
  expect(client.resources.size).toBe(3);
  const closed = closeOf(client);
  rask.child.kill("SIGINT");
  expect(await closed).toMatchObject({ code: "SHUTDOWN" });
  expect(await rask.exited).toBe(0);
});

test("--all serves every file, and a module's ignore list holds beside the flag's", async (context) => {
  const folder = folderOf({
    ...{ "a.ogg": "x", "b.psd": "x", "c.txt": "x" },
    "../game.mjs": 'export default { resources: { folder: "missing", ignore: ["c.txt"] } };',
  });
  const listed = async (...flags) =>
    (await startServe(context, [folder, ...flags])).stdout.match(/(?<=^Loaded )\S+/gm);
  const module = ["--game", joinPath(folder, "../game.mjs")];
  expect(await Promise.all([listed("--all"), listed(...module, "--ignore", "*.psd")])).toEqual([
    ["a.ogg", "b.psd", "c.txt"],
    ["a.ogg"],
  ]);
});

test("--watch delivers a saved file, and logs a broken one", async (context) => {
  const folder = folderOf({ "ground.png": png({ width: 2 }) });
  const rask = await startServe(context, [folder, "--watch"]);
  const client = await join(context, rask.url);
  const newer = png({ width: 16 });
  write(folder, { "ground.png": newer });
  await expect.poll(() => client.resource("ground.png")?.data).toEqual(new Uint8Array(newer));
  await expect.poll(rask.logs).toMatchObject([{ resource: "ground.png" }]);

  write(folder, { "ground.png": "half a file" });
  await expect.poll(() => rask.logs().at(-1)?.err?.message).toContain("ground.png");
  expect(client.resource("ground.png").data).toEqual(new Uint8Array(newer));
});

test("--game runs a module, logs its exceptions, and is not kept alive by it", async (context) => {
  const rask = await startServe(context, ["--game", RACING]);
  const client = await join(context, rask.url, { game, room: "track" });
  expect(await listRooms(rask.url)).toMatchObject([{ name: "track", capacity: 3 }]);

  client.send("crash", {});
  await expect
    .poll(rask.logs)
    .toMatchObject([{ level: 50, room: "track", err: { message: "The car crashed." } }]);
  expect(rask.stderr).not.toContain("field-secret");
  rask.child.kill("SIGINT");
  expect(await rask.exited).toBe(0);
});

test("flags override a CommonJS module's options, and leave the others", async (context) => {
  const folder = folderOf({
    "game.cjs": `exports.__esModule = true;
      exports.default = { roomCapacity: 3, tickRate: 10, resources: "missing" };`,
  });
  const flags = ["--game", joinPath(folder, "game.cjs"), "--room-capacity", 1];
  const rask = await startServe(context, [folderOf({ "a.png": png() }), ...flags]);
  const client = await join(context, rask.url, { room: "solo" });
  expect(client.tickRate).toBe(10);
  expect((await client.load("a.png")).type).toBe(2);
  await expect(connect(rask.url, { room: "solo" })).rejects.toMatchObject({ code: "ROOM_FULL" });
});

test("--udp-port moves a client to datagrams", async (context) => {
  const rask = await startServe(context, ["--udp-port", 0, "--metrics-port", 0]);
  expect(rask.stdout).toMatch(/Datagrams on UDP port [1-9]/);
  const datagrams = webrtc();
  context.onTestFinished(() => datagrams.close());
  const client = await join(context, rask.url, { datagrams });
  await expect.poll(() => client.lane).toBe("datagram");
  await expect.poll(() => metricsOf(rask)).toMatchObject({ rask_players_on_datagrams: 1 });
  rask.child.kill("SIGINT");
  expect(await rask.exited).toBe(0);
});

test("--udp-public-address is what clients are told", async (context) => {
  const flags = ["--udp-port", 0, "--udp-host", "127.0.0.1"];
  const rask = await startServe(context, [...flags, "--udp-public-address", "127.0.0.1:4321"]);
  const real = webrtc();
  context.onTestFinished(() => real.close());
  // The signals are only read, so nothing is sent to that address.
  const signals = [];
  const open = (host) => {
    const lane = real.open(host);
    return { signal: (text) => signals.push(text), send() {}, close: () => lane.close() };
  };
  await join(context, rask.url, { datagrams: { open } });
  await expect.poll(() => signals.join()).toContain("127.0.0.1 4321 typ");
});

test("without the WebRTC addon the server says so and plays over the WebSocket", async (context) => {
  const rask = await startServe(context, ["--udp-port", 0], { nodeArgs: ["--no-addons"] });
  await expect
    .poll(rask.logs)
    .toMatchObject([{ level: 40, msg: expect.stringContaining("No datagrams") }]);
  expect(rask.stdout).not.toContain("UDP");
  expect((await join(context, rask.url)).lane).toBe("websocket");
});

test("metrics and health have a loopback port of their own", async (context) => {
  const rask = await startServe(context, ["--metrics-port", 0, "--log-level", "silent"]);
  expect(rask.metricsUrl).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await fetch(`${rask.metricsUrl}/health`)).status).toBe(200);
  expect((await fetch(`${rask.metricsUrl}/other`)).status).toBe(404);
  expect((await fetch(`${rask.url.replace("ws", "http")}/metrics`)).status).toBe(426);

  const client = await join(context, rask.url, { room: "duel" });
  client.setState({ x: 1, y: 2, status: 0 });
  await join(context, rask.url, { room: "duel" });
  await expect(connect(rask.url, { room: "duel" })).rejects.toMatchObject({ code: "ROOM_FULL" });
  await expect
    .poll(async () => (await metricsOf(rask)).rask_packets_arrived_total)
    .toBeGreaterThan(0);

  // Not the first scrape, so a counter that was added to twice would show.
  await metricsOf(rask);
  const metrics = await metricsOf(rask);
  expect(metrics).toMatchObject({
    rask_connections: 2,
    rask_rooms: 1,
    rask_players: 2,
    rask_packets_lost_total: expect.any(Number),
    rask_round_trip_seconds: expect.any(Number),
    'rask_refusals_total{cause="ROOM_FULL"}': 1,
  });
  for (const name of ["ticks", "tick_seconds", "sent_bytes", "received_bytes"]) {
    expect(metrics[`rask_${name}_total`], name).toBeGreaterThan(0);
  }
  expect(metrics.process_resident_memory_bytes).toBeGreaterThan(0);
  expect(rask.stderr).toBe("");
});

test("after SIGTERM games go on, no room opens, and the last leave ends it", async (context) => {
  const rask = await startServe(context, ["--metrics-port", 0, "--drain-seconds", 600]);
  const first = await join(context, rask.url, { room: "final" });
  rask.child.kill("SIGTERM");
  await expect.poll(async () => (await fetch(`${rask.metricsUrl}/health`)).status).toBe(503);
  rask.child.kill("SIGTERM");

  await expect(connect(rask.url, { room: "new" })).rejects.toMatchObject({ code: "SHUTDOWN" });
  await expect(connect(rask.url)).rejects.toMatchObject({ code: "SHUTDOWN" });
  const second = await join(context, rask.url, { room: "final" });
  first.setState({ x: 7, y: 0, status: 0 });
  await expect.poll(() => second.players.get(first.id)?.x).toBe(7);

  await Promise.all([first.close(), second.close()]);
  expect(await rask.exited).toBe(0);
});

test("at the deadline of a drain, players are told why they are closed", async (context) => {
  const rask = await startServe(context, ["--drain-seconds", 1]);
  const plain = await plainClient(context, rask.url);
  const closed = closeOf(await join(context, rask.url));
  rask.child.kill("SIGTERM");
  expect(await closed).toMatchObject({ code: "SHUTDOWN" });
  expect(await plain.closed).toEqual({ code: 4000, reason: "The server is shutting down." });
  expect(await rask.exited).toBe(0);
});

test("after SIGTERM the process waits for the game's leave and close listeners", async (context) => {
  const saving = fileURLToPath(new URL("games/saving.js", import.meta.url));
  const rask = await startServe(context, ["--game", saving, "--drain-seconds", 0]);
  await join(context, rask.url);
  rask.child.kill("SIGTERM");
  expect(await rask.exited).toBe(0);
  expect(rask.stdout).toContain("Saved at leave.\nSaved at close.\n");
});

test("Ctrl-C cuts a drain short", async (context) => {
  const rask = await startServe(context, ["--drain-seconds", 600]);
  const closed = closeOf(await join(context, rask.url));
  rask.child.kill("SIGTERM");
  await expect.poll(rask.logs).toMatchObject([{ rooms: 1, drainSeconds: 600 }]);
  rask.child.kill("SIGINT");
  expect(await closed).toMatchObject({ code: "SHUTDOWN" });
  expect(await rask.exited).toBe(0);
});

test("SIGBREAK drains, as Windows has no SIGTERM", async (context) => {
  const source = `export default {
    onRoom: (room) => room.on("join", () => setImmediate(() => process.emit("SIGBREAK"))),
  };`;
  const file = `${folderOf({ "game.mjs": source })}/game.mjs`;
  const rask = await startServe(context, ["--game", file, "--drain-seconds", 600]);
  const client = await join(context, rask.url);
  await expect.poll(rask.logs, { timeout: 5000 }).toMatchObject([{ rooms: 1, drainSeconds: 600 }]);
  await client.close();
  expect(await rask.exited).toBe(0);
});

test("SIGTERM ends it while nobody reads its output", async (context) => {
  const source = `export default {
    onRoom() {
      for (const stream of [process.stdout, process.stderr]) stream.write("x".repeat(2 ** 22));
    },
  };`;
  const file = `${folderOf({ "game.mjs": source })}/game.mjs`;
  const { child, url } = await startServe(context, ["--game", file, "--drain-seconds", 0]);
  for (const stream of [child.stdout, child.stderr]) stream.pause();
  await join(context, url);
  child.kill("SIGTERM");
  await expect.poll(() => child.exitCode).toBe(0);
});

test("no signal cuts short a listener that saves for longer than the output may take", async (context) => {
  const source = `export default {
    onRoom: (room) => room.on("close", async () => {
      console.log("saving");
      await new Promise((resolve) => setTimeout(resolve, 1100));
      console.log("saved");
    }),
  };`;
  const file = `${folderOf({ "game.mjs": source })}/game.mjs`;
  const rask = await startServe(context, ["--game", file, "--drain-seconds", 0]);
  await join(context, rask.url);
  rask.child.kill("SIGTERM");
  await expect.poll(() => rask.stdout).toContain("saving");
  for (const signal of ["SIGTERM", "SIGINT"]) rask.child.kill(signal);
  expect(await rask.exited).toBe(0);
  expect(rask.stdout).toContain("saved");
});

test("an empty variable counts as unset", async (context) => {
  const rask = await startServe(context, [], { env: { RASK_REDIS_URL: "", RASK_JWT_SECRET: "" } });
  expect((await join(context, rask.url)).status).toBe("connected");
  expect(rask.stderr).toBe("");
});
