import { createServer as createHttpServer } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Network } from "./network.ts";

export const TICK_MS = 50;
const PATIENCE_MS = 30_000;
/** What WELCOME tells. The values all differ, and leave the defaults free to change. */
const LIMITS = {
  maxMessageBytes: 5000,
  messagesPerSecond: 250,
  messageBurst: 700,
  maxBacklogBytes: 600_000,
  silenceMs: 9000,
  resumeMs: 20_000,
};

/** Plays a session with one version's server and client. Returns its connections. */
export async function play(session, version, rewrite = (bytes) => bytes) {
  const clock = new version.netsim.VirtualClock();
  const network = new Network(clock, rewrite);
  const shared = { clock, WebSocket: network.WebSocket };
  const gameOf = ({ defineGame, field }) => session.game && defineGame(session.game(field));
  const servers = [];
  const clients = [];
  const errors = [];

  async function advance(durationMs) {
    for (let passed = 0; passed < durationMs; passed++) {
      clock.advance(1);
      // Streams and promises finish within a turn, so they take no virtual time.
      await nextTurn();
    }
  }

  /** Runs until the promise settles, and on to a round time, at which the script goes on. */
  async function settle(promise) {
    let isPending = true;
    const outcome = promise.finally(() => (isPending = false));
    outcome.catch(() => {});
    const deadline = clock.now() + PATIENCE_MS;
    while (isPending || clock.now() % TICK_MS !== 0) {
      if (clock.now() > deadline) throw new Error(`A step took over ${PATIENCE_MS} virtual ms.`);
      await advance(1);
    }
    return outcome;
  }

  async function serve(options = {}, host = "game.test") {
    const server = version.server.createServer({
      game: gameOf(version.server),
      clock,
      tickRate: 1000 / TICK_MS,
      limits: LIMITS,
      onError: (error) => errors.push(error),
      ...options,
    });
    const httpServer = createHttpServer();
    network.httpServers.set(host, httpServer);
    await server.attach(httpServer);
    servers.push(server);
    return server;
  }

  async function join(options = {}) {
    const game = gameOf(version.client);
    const client = await settle(
      version.client.connect("ws://game.test", { ...shared, game, room: "arena", ...options }),
    );
    // A script may take a seat over on purpose.
    client.on("error", (error) => error.code === "REPLACED" || errors.push(error));
    clients.push(client);
    await advance(2 * TICK_MS);
    return client;
  }

  const list = (options) =>
    settle(version.client.listRooms("ws://game.test", { ...shared, ...options }));

  /** Does something, and gives it time to arrive and be acknowledged. */
  async function step(action) {
    action();
    await advance(4 * TICK_MS);
  }

  try {
    await session.script({ network, serve, join, list, step, advance, settle });
    if (errors.length > 0) throw errors[0];
    return structuredClone(network.connections);
  } finally {
    await settle(Promise.all(clients.map((client) => client.close())));
    await settle(Promise.all(servers.map((server) => server.close())));
  }
}
