import { fileURLToPath } from "node:url";
import { webrtc } from "@rask/webrtc/server";
import { expect, test } from "vitest";
import { holdPort, runRask, spawnRask } from "../../../test/support/rask-command.ts";
import { serve } from "../../../test/support/real-game.ts";
import racing from "./games/racing.ts";

const RACING = fileURLToPath(new URL("games/racing.ts", import.meta.url));

/** Runs until the condition holds, and then ends the run as Ctrl-C does. */
async function loadUntil(context, args, condition, options) {
  const rask = spawnRask(context, ["loadtest", ...args, "--seconds", 600, "--json"], options);
  await expect.poll(() => condition(rask)).toBe(true);
  rask.child.kill("SIGINT");
  return { status: await rask.exited, report: JSON.parse(rask.stdout) };
}

test("a run ends by itself, shows progress, reports, and frees its seats", async (context) => {
  const { server, url } = await serve(context);
  const run = await runRask(context, ["loadtest", url, "--clients", 4, "--seconds", 2]);
  expect(run.stderr).toMatch(/^1\/2 s: \d of 4 playing, 0 failed/);
  expect(run.stdout).toMatch(/^joined +4 of 4, in 2 rooms\nplaying +4 after [23]\.\d s/);
  expect(run.stdout).toMatch(/^state age +median [\d.]+ ms, p99 [\d.]+ ms, max [\d.]+ ms$/m);
  expect(run.stdout).toMatch(/^received +[1-9]\d* bytes/m);
  expect(run.status).toBe(0);
  await expect.poll(() => server.stats().players).toBe(0);
});

test("the state age shows a state that has stopped coming", async (context) => {
  let frozenAt;
  const { url } = await serve(context, {
    onRoom: (room) =>
      room.checkState((_, player) => {
        const all = [...room.players.values()];
        if (all.length === 2 && all.every(({ state }) => state)) frozenAt ??= performance.now();
        return !player.state;
      }),
  });
  const hasStalled = () => performance.now() - frozenAt > 1500;
  const { report } = await loadUntil(context, [url, "--clients", 2], hasStalled);
  expect(report.stateAgeMs.max).toBeGreaterThan(1000);
  expect(report.stateAgeMs.max).toBeLessThan(1000 * report.seconds + 10);
});

test("bots take a game, a token and the datagram lane, and send inputs", async (context) => {
  const datagrams = webrtc({ host: "127.0.0.1" });
  context.onTestFinished(() => datagrams.close());
  const authenticate = ({ token }) => token === "bot-token";
  const { server, url } = await serve(context, { ...racing, authenticate, datagrams });
  const { status, report } = await loadUntil(
    context,
    [`${url}/track`, "--clients", 3, "--game", RACING, "--datagrams"],
    () => server.rooms.get("track")?.state.inputs > 60 && server.stats().playersOnDatagrams === 3,
    { env: { RASK_TOKEN: "bot-token" } },
  );
  expect(report).toMatchObject({ clients: 3, joined: 3, playing: 3, rooms: 1, failures: {} });
  expect(report.onDatagrams).toBeGreaterThan(0);
  expect(report.bytes.received).toBeGreaterThan(0);
  expect(report.bytes.received).toBeLessThanOrEqual(server.stats().bytesSent);
  expect(status).toBe(0);
});

test("joins stay below the handshake limit, however slow the server", async (context) => {
  let [waiting, most] = [0, 0];
  let release;
  const firstReport = new Promise((resolve) => (release = resolve));
  const authenticate = async () => {
    most = Math.max(most, ++waiting);
    await firstReport;
    return waiting--;
  };
  const { url } = await serve(context, { authenticate, tickRate: 2 });
  const allIn = ({ stderr }) => {
    if (stderr.includes("0 of 300")) release();
    return stderr.includes("300 of 300");
  };
  const { report } = await loadUntil(context, [url, "--clients", 300], allIn);
  expect(report).toMatchObject({ joined: 300, failed: 0 });
  expect(most).toBeLessThanOrEqual(32);
});

test("refusals and later closes are counted by cause", async (context) => {
  const { server, url } = await serve(context);
  const rask = spawnRask(context, ["loadtest", `${url}/duel`, "--seconds", 600, "--json"]);
  await expect.poll(() => rask.stderr).toContain("2 of 10 playing, 8 failed");
  server.rooms.get("duel").close("Time is up.");
  expect(await rask.exited).toBe(1);
  expect(JSON.parse(rask.stdout)).toMatchObject({
    joined: 2,
    playing: 0,
    failed: 10,
    failures: { ROOM_FULL: { count: 8 }, ROOM_CLOSED: { count: 2, message: "Time is up." } },
  });
});

test("bots without the server's game are told the way out", async (context) => {
  const { url } = await serve(context, racing);
  const { status, stdout } = await runRask(context, ["loadtest", url, "--seconds", 600]);
  expect(stdout).toMatch(/10 GAME_MISMATCH: .* --game FILE/);
  expect(status).toBe(1);
});

test("a server that never answers does not prolong the run", async (context) => {
  const { port } = await holdPort(context);
  const run = await runRask(context, ["loadtest", `ws://127.0.0.1:${port}`, "--seconds", 1]);
  expect(run.stdout).toContain("10 had not joined when the run ended.");
  expect(run.stdout).toMatch(/^state age +not measured/m);
  expect(run.status).toBe(1);
});
