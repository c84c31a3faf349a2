import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { loopbackCertificate } from "../../../test/support/certificate.ts";
import { startRedis, startTlsRedis } from "../../../test/support/redis.ts";
import { command, serveOn, tryClaim, urlOf } from "./servers.ts";

const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
const RULES = /ACL SETUSER rask on >PASSWORD ([^`]+)/.exec(readme)[1].trim().split(/\s+/);
const PUB_SUB = ["&rask:*", "+publish", "+subscribe"];
const failureOf = (opening) => opening.then(() => "it started").catch((error) => error);
const quick = { leaseMs: 500, answer: async (question) => question };
const askB = ({ directory }) => directory.ask(urlOf("b"), Buffer.from("s3cret"), 10_000);

async function userWith(redis, rules) {
  await command(redis, "ACL", "SETUSER", "rask", "reset", "on", ">pw", ...rules);
  return { url: `redis://rask:pw@127.0.0.1:${redis.port}/1` };
}

test("the README's user can do everything", async (context) => {
  const redis = await startRedis(context);
  const user = await userWith(redis, RULES);
  const [a, b] = await Promise.all([serveOn(user, "a", quick), serveOn(user, "b", quick)]);
  await a.run("~room");
  await expect.poll(() => b.directory.offers({}, 1)).toMatchObject([{ url: urlOf("a") }]);
  await expect.poll(() => tryClaim(b, "new")).toEqual({});
  expect(await askB(a)).toHaveLength(6);
  await Promise.all([a.directory.close(), b.directory.close()]);
  expect([a.errors, b.errors, await command(redis, "ACL", "LOG")]).toEqual([[], [], []]);
});

test("the README names every command of the script", () => {
  const source = readFileSync(new URL("../src/script.ts", import.meta.url), "utf8");
  const offers = readFileSync(new URL("../src/offers-script.ts", import.meta.url), "utf8");
  const used = [...(source + offers).matchAll(/call\('(\w+)'/g)];
  expect(used).not.toEqual([]);
  for (const [, name] of used) expect(RULES).toContain(`+${name.toLowerCase()}`);
});

test("without any one of the directory's rights, the start is denied and says which", async (context) => {
  const redis = await startRedis(context);
  for (const rule of RULES.filter((rule) => !PUB_SUB.includes(rule))) {
    const user = await userWith(redis, RULES.toSpliced(RULES.indexOf(rule), 1));
    expect(await failureOf(serveOn(user, "a", quick)), rule).toMatchObject({
      code: "REDIS_DENIED",
      message: expect.stringMatching(
        rule[0] === "+" ? `\\b${rule.slice(1).toUpperCase()}\\b` : /key/,
      ),
    });
  }
});

test.for([
  [PUB_SUB, "run SUBSCRIBE"],
  [["+subscribe"], "run SUBSCRIBE"],
  [["+publish"], "run PUBLISH"],
  [["&rask:*"], "channels"],
])("without %j only `ask` fails, until that is granted", async ([lacking, hint], context) => {
  const redis = await startRedis(context);
  const user = await userWith(
    redis,
    RULES.filter((rule) => !lacking.includes(rule)),
  );
  const [a, b] = await Promise.all([serveOn(user, "a", quick), serveOn(user, "b", quick)]);
  const failure = await failureOf(askB(a));
  expect(failure).toMatchObject({ code: "REDIS_DENIED", message: expect.stringContaining(hint) });
  expect(Object.getOwnPropertyNames(failure).sort()).toEqual(["code", "message", "name", "stack"]);
  expect(inspect(failure)).not.toContain("s3cret");
  await a.run("lobby");
  expect(await tryClaim(b, "lobby")).toEqual({ url: urlOf("a") });

  await command(redis, "ACL", "SETUSER", "rask", ...lacking);
  await expect.poll(() => askB(a)).toHaveLength(6);
  expect([a.errors, b.errors]).toEqual([[], []]);
});

test("a server that may listen but not answer is told so", async (context) => {
  const redis = await startRedis(context);
  const user = await userWith(redis, [...RULES, "-publish"]);
  const a = await serveOn({ url: `${redis.url}/1` }, "a", quick);
  const b = await serveOn(user, "b", quick);
  askB(a).catch(() => {});
  await expect.poll(() => b.errors).toMatchObject([{ code: "REDIS_DENIED" }]);
  expect(inspect(b.errors, { depth: 9, showHidden: true })).not.toMatch(/s3cret|Buffer/);
});

test.for(["PUBLISH", "SUBSCRIBE"])(
  "a Redis without %s denies only `ask`",
  async (name, context) => {
    const b = await serveOn(await startRedis(context, ["--rename-command", name, ""]), "b", quick);
    expect(await failureOf(askB(b))).toMatchObject({
      code: "REDIS_DENIED",
      message: expect.stringMatching(`run ${name}.$`),
    });
    expect([await tryClaim(b, "lobby"), b.errors]).toEqual([{}, []]);
  },
);

test.for([
  ["has no EVAL", ["--rename-command", "EVAL", ""]],
  ["has no HVALS", ["--rename-command", "HVALS", ""]],
])("a Redis that %s denies the start", async ([, args], context) => {
  const failure = await failureOf(serveOn(await startRedis(context, args), "a", quick));
  expect(failure.code).toBe("REDIS_DENIED");
});

test("a full Redis is an outage, which passes", async (context) => {
  const redis = await startRedis(context, ["--maxmemory", "1"]);
  const a = await serveOn(redis, "a", quick);
  expect(a.errors).toMatchObject([
    { code: "REDIS_UNAVAILABLE", message: expect.stringContaining("OOM") },
  ]);
  await command(redis, "CONFIG", "SET", "maxmemory", "0");
  await expect.poll(() => tryClaim(a, "lobby")).toEqual({});
});

test("a certificate must be trusted, which `tls` arranges", async (context) => {
  const certificate = loopbackCertificate(context);
  const redis = await startTlsRedis(context, certificate);
  const ca = certificate.cert;
  for (const [tls, reason] of [
    [undefined, "DEPTH_ZERO_SELF_SIGNED_CERT"],
    [{ ca, servername: "other.invalid" }, "ERR_TLS_CERT_ALTNAME_INVALID"],
  ]) {
    expect(await failureOf(serveOn(redis, "a", { ...quick, tls }))).toMatchObject({
      code: "REDIS_DENIED",
      message: expect.stringContaining(reason),
    });
  }
  const a = await serveOn(redis, "a", { ...quick, tls: { ca } });
  await expect.poll(() => tryClaim(a, "x")).toEqual({});
});

test("a Redis that wants a client's certificate gets it from `tls`", async (context) => {
  const { cert, key, ...files } = loopbackCertificate(context);
  const redis = await startTlsRedis(context, files, ["--tls-auth-clients", "yes"]);
  const without = await serveOn(redis, "b", { ...quick, tls: { ca: cert } }).catch((error) => ({
    errors: [error],
  }));
  expect(without.errors[0].message).toContain("client's certificate");
  const a = await serveOn(redis, "a", { ...quick, tls: { ca: cert, cert, key } });
  await expect.poll(() => tryClaim(a, "x")).toEqual({});
});
