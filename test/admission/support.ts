import { redisCluster } from "@rask/redis";
import { createServer } from "@rask/server";
import { holdPort } from "../support/rask-command.ts";
import { startRedis } from "../support/redis.ts";

export const times = (count, make) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** "OK", or the code that a promise rejects with. */
export const outcomeOf = (promise) =>
  promise.then(
    () => "OK",
    (error) => error.code,
  );

/** A promise that the test settles. */
export function gate() {
  const ends = {};
  const promise = new Promise((open, fail) => Object.assign(ends, { open, fail }));
  return { promise, ...ends };
}

/** A wait in a hook that lets the virtual clock run. The clock holds for a real promise. */
export const delay = (clock, ms, value) => ({
  then: (resolve, reject) =>
    clock.schedule(ms, () => Promise.resolve().then(value).then(resolve, reject)),
});

/** One server alone, or three on a real Redis. `url(n)` and `server(n)` go round them. */
export async function deploy(context, isCluster, options) {
  const redis = isCluster && (await startRedis(context));
  const errors = [];
  const all = await times(isCluster ? 3 : 1, async () => {
    const { port, release } = await holdPort(context);
    const url = `ws://127.0.0.1:${port}`;
    const cluster = redis
      ? redisCluster({ url: redis.url, publicUrl: url, leaseMs: 2000 })
      : undefined;
    const server = createServer({ onError: (error) => errors.push(error), ...options, cluster });
    context.onTestFinished(() => server.close());
    await release();
    await server.listen({ port });
    return { server, url };
  });
  return {
    errors,
    url: (index) => all[index % all.length].url,
    server: (index) => all[index % all.length].server,
    rooms: () => all.flatMap(({ server }) => [...server.rooms.values()]),
    sum: (name) => all.reduce((sum, { server }) => sum + server.stats()[name], 0),
  };
}
