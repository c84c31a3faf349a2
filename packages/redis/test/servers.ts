import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { redisCluster } from "../src/index.ts";

export const urlOf = (name) => `ws://${name}.invalid`;

export function record(name, more = {}) {
  return { name, players: 0, capacity: 8, locked: false, hidden: false, metadata: {}, ...more };
}

/** Opens a directory with a stand-in for its server. */
export async function serve(directory, answer) {
  const rooms = new Map();
  const server = {
    directory,
    displaced: [],
    errors: [],
    /** Resolves once the directory has the record, since a question follows all changes. */
    async run(name, more) {
      server.publish(name, more);
      await directory.list();
    },
    publish(name, more) {
      rooms.set(name, record(name, more));
      directory.publish(rooms.get(name));
    },
    release(name) {
      rooms.delete(name);
      directory.release(name);
    },
    names: async () => (await directory.list()).map(({ name }) => name).sort(),
  };
  onTestFinished(() => directory.close());
  await directory.open({
    rooms: () => [...rooms.values()],
    displaced: (name) => (server.displaced.push(name), server.release(name)),
    error: (error) => server.errors.push(error),
    ...(answer && { answer }),
  });
  return server;
}

export function serveOn({ url }, name, { answer, ...options } = {}) {
  return serve(redisCluster({ url, publicUrl: urlOf(name), leaseMs: 2000, ...options }), answer);
}

/** A claim's place, or its error's code. */
export const tryClaim = (server, name) => server.directory.claim(name).catch(({ code }) => code);

export async function command({ url }, ...args) {
  const client = new Redis(url);
  return client.call(...args).finally(() => client.disconnect());
}

/** One server's own way to Redis, which can be cut while the others go on. */
export async function route(redis) {
  const sockets = new Set();
  let open = true;
  const traffic = { bytes: 0, connections: 0 };
  const proxy = createServer((near) => {
    if (!open) return near.destroy();
    traffic.connections++;
    const far = connect(redis.port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .on("data", ({ length }) => (traffic.bytes += length))
        .pipe(to);
    }
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const cut = () => {
    open = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => (cut(), void proxy.close()));
  return {
    url: `redis://127.0.0.1:${proxy.address().port}`,
    traffic,
    cut,
    mend: () => (open = true),
    /** The connections so far stay open and carry nothing more. */
    silence: () => sockets.forEach((socket) => socket.unpipe()),
  };
}
