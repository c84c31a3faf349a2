import { join as joinPath } from "node:path";
import { connect, listRooms } from "@rask/client";
import { SignJWT, UnsecuredJWT } from "jose";
import { expect, test } from "vitest";
import { loopbackCertificate } from "../../../test/support/certificate.ts";
import { holdPort, runRask, startServe } from "../../../test/support/rask-command.ts";
import { join, plainClient } from "../../../test/support/real-game.ts";
import { startRedis, startTlsRedis } from "../../../test/support/redis.ts";
import { folderOf } from "../../server/test/resources/folders.ts";

const SECRET = "a test secret of more than thirty-two bytes";
const env = { RASK_JWT_SECRET: SECRET };
const sign = (claims, secret = SECRET, alg = "HS256") =>
  new SignJWT(claims).setProtectedHeader({ alg }).sign(Buffer.from(secret));
const gameFile = (source) => joinPath(folderOf({ "game.mjs": source }), "game.mjs");

test("--jwt admits only valid tokens, as their claims, and logs none", async (context) => {
  const file = gameFile(`export default {
    onRoom: (room) => room.on("join", ({ user }) => (room.metadata = { last: user.sub })),
  };`);
  const flags = ["--jwt", "--jwt-issuer", "login", "--jwt-audience", "game", "--game", file];
  const rask = await startServe(context, [...flags, "--log-level", "debug"], { env });
  const claims = { sub: "ada", iss: "login", aud: "game" };
  const good = await sign(claims);
  const bad = [
    await sign(claims, `another ${SECRET}`),
    await sign(claims, SECRET, "HS512"),
    await sign({ ...claims, exp: 1 }),
    await sign({ ...claims, iss: "other" }),
    await sign({ ...claims, aud: "other" }),
    new UnsecuredJWT(claims).encode(),
    "not-a-token",
  ];
  for (const token of [...bad, undefined]) {
    await expect(connect(rask.url, { token })).rejects.toMatchObject({ code: "UNAUTHORIZED" });
  }
  const refused = await plainClient(context, rask.url, ["tuesday", `Token-${bad[0]}`]);
  expect((await refused.closed).code).toBe(4008);

  await join(context, rask.url, { token: good });
  await plainClient(context, rask.url, ["tuesday", `Token-${good}`]);
  await expect
    .poll(() => listRooms(rask.url, { token: good }))
    .toMatchObject([{ players: 2, metadata: { last: "ada" } }]);

  rask.child.kill("SIGINT");
  await rask.exited;
  expect(rask.logs().map(({ cause }) => cause)).toContain("ERR_JWT_EXPIRED");
  for (const part of [SECRET, ...[good, ...bad].flatMap((token) => token.split("."))]) {
    if (part) expect(rask.stdout + rask.stderr).not.toContain(part);
  }
});

test("with --jwt a game's own authenticate must agree too", async (context) => {
  const file = gameFile(`export default { authenticate: ({ room }) => room !== "staff" };`);
  const { url } = await startServe(context, ["--jwt", "--game", file], { env });
  const token = await sign({});
  for (const options of [{ token, room: "staff" }, { room: "hall" }]) {
    await expect(connect(url, options)).rejects.toMatchObject({ code: "UNAUTHORIZED" });
  }
  expect((await join(context, url, { token, room: "hall" })).room).toBe("hall");
});

test("--jwt allows for clocks that differ by up to 30 s", async (context) => {
  const { url } = await startServe(context, ["--jwt"], { env });
  const now = Math.floor(Date.now() / 1000);
  for (const claims of [{ nbf: now + 25 }, { iat: now + 25 }, { exp: now - 5 }]) {
    await join(context, url, { token: await sign(claims) });
  }
  for (const claims of [{ nbf: now + 90 }, { exp: now - 35 }]) {
    const token = await sign(claims);
    await expect(connect(url, { token })).rejects.toMatchObject({ code: "UNAUTHORIZED" });
  }
});

test("Redis's certificate must be trusted, and it can be shown one", async (context) => {
  const { certFile, keyFile } = loopbackCertificate(context);
  const redis = await startTlsRedis(context, { certFile, keyFile }, ["--tls-auth-clients", "yes"]);
  const flags = ["--redis", redis.url, "--public-url", "ws://127.0.0.1:1"];
  const files = ["--redis-ca", certFile, "--redis-cert", certFile, "--redis-key", keyFile];
  const [refused, { url }] = await Promise.all([
    runRask(context, ["serve", "--port", 0, ...flags]),
    startServe(context, [...flags, ...files]),
  ]);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("not trusted") });
  expect((await join(context, url, { room: "hall" })).room).toBe("hall");
});

test("a secret without --jwt gets a warning", async (context) => {
  const rask = await startServe(context, [], { env });
  await expect.poll(() => rask.logs()[0]?.msg).toMatch(/without --jwt/);
});

test.for([
  { flags: [], address: "127.0.0.1" },
  { flags: ["--trust-proxy"], address: "127.0.0.9" },
])("--origin refuses other pages, logged as $address", async ({ flags, address }, context) => {
  const origins = ["https://a.example", "https://b.example"];
  const rask = await startServe(context, [...origins.flatMap((o) => ["--origin", o]), ...flags]);
  const headers = { "X-Forwarded-For": "127.0.0.8, 127.0.0.9" };
  const other = await plainClient(context, rask.url, [], { origin: "https://c.example", headers });
  expect((await other.closed).code).toBe(4009);
  await expect.poll(rask.logs).toMatchObject([{ code: "ORIGIN_REFUSED", address }]);

  for (const origin of origins) await plainClient(context, rask.url, [], { origin });
  await expect.poll(() => listRooms(rask.url)).toMatchObject([{ players: 2 }]);
});

test("--tls-cert and --tls-key serve wss:, and must belong together", async (context) => {
  const { certFile, keyFile, WebSocket } = loopbackCertificate(context);
  const { url } = await startServe(context, ["--tls-cert", certFile, "--tls-key", keyFile]);
  expect(url).toMatch(/^wss:/);
  expect((await join(context, url, { WebSocket })).status).toBe("connected");

  const withKey = (key) =>
    runRask(context, ["serve", "--port", 0, "--tls-cert", certFile, "--tls-key", key]);
  expect((await withKey(loopbackCertificate(context).keyFile)).stderr).toMatch(/is not the key of/);
  expect((await withKey(certFile)).stderr).toMatch(
    /^error: --tls-key: .* holds no PEM private key/,
  );
});

test("a Redis password is never printed: right, wrong, or with Redis down", async (context) => {
  const redis = await startRedis(context, ["--requirepass", "right-password"]);
  const { port } = await holdPort(context);
  const flags = ["--public-url", `ws://127.0.0.1:${port}`, "--log-level", "debug"];
  const urlWith = (password) => `redis://:${password}@127.0.0.1:${redis.port}`;

  const wrong = await runRask(context, [
    "serve",
    "--port",
    0,
    ...flags,
    "--redis",
    urlWith("wrong-password"),
  ]);
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("denied access") });
  expect(wrong.stdout + wrong.stderr).not.toContain("wrong-password");

  const rask = await startServe(context, flags, {
    env: { RASK_REDIS_URL: urlWith("right-password") },
  });
  await join(context, rask.url);
  await redis.stop();
  await expect.poll(() => rask.stderr).toContain("REDIS_UNAVAILABLE");
  expect(rask.stdout + rask.stderr).not.toContain("right-password");
});
