import {
  type Client,
  connect,
  type ConnectOptions,
  listRooms,
  type ListRoomsOptions,
  type RoomListing,
  watchRooms,
  type WatchRoomsOptions,
} from "@rask/client";
import { createRandom, VirtualClock } from "@rask/netsim";
import type { Game, Server, ServerOptions } from "@rask/server";
import { ClockDriver } from "./clock-driver.ts";
import { MemoryLanes } from "./memory-lanes.ts";
import { MemorySaves } from "./memory-saves.ts";
import { type RunningServer, startServer } from "./running-server.ts";
import { TestError } from "./test-error.ts";
import { conditionsOf, createNetwork, type Network, type TestNetwork } from "./test-network.ts";

export interface NetworkOptions {
  /** Default `lan`. */
  network?: Network;
  /** For the datagram lane, if it differs from `network`. */
  datagramNetwork?: Network;
  /** Default: `datagram` if the server's options have `datagrams`. A client starts on the WebSocket. */
  lane?: "websocket" | "datagram";
}

export interface TestOptions extends NetworkOptions {
  /** Default 1. */
  seed?: number;
  /** Saves rooms, in memory. Default: if the server's options have a `store`, which is not used. */
  store?: boolean;
  /** Takes the exceptions of game code, for a test that expects some. They then fail nothing. */
  onError?(error: unknown): void;
}

export interface RestartOptions {
  /** The server ends without a word, and its rooms go back to their last saves. */
  crash?: boolean;
  /** How long there is no server. Default 0. */
  downMs?: number;
  /** Those of `createServer`, for a new version of the game. Default: the same. */
  serverOptions?: object;
}

export interface TestServer<
  G extends Game = Game,
  User = unknown,
  Games extends Record<string, Game> = Record<string, Game>,
> {
  /** Another one after each `restart`. */
  readonly server: Server<G, User, keyof Games & string>;
  readonly clock: VirtualClock;
  /** A real client. Its game, codec and detector are the server's or its kind's, unless it is given others. */
  connect<Name extends keyof Games & string>(
    options: ConnectOptions<Games[Name]> & NetworkOptions & { kind: Name },
  ): Promise<Client<Games[Name]>>;
  connect<const Own extends Game>(
    options: ConnectOptions<Own> & NetworkOptions & { game: Own },
  ): Promise<Client<Own>>;
  connect(options?: ConnectOptions<G> & NetworkOptions): Promise<Client<G>>;
  listRooms(options?: ListRoomsOptions): Promise<RoomListing[]>;
  /** Until the returned function is called, or `close`. */
  watchRooms(options: WatchRoomsOptions, listener: (rooms: RoomListing[]) => unknown): () => void;
  advance(durationMs: number): Promise<void>;
  /** Runs the clock until the function returns something true, or the promise settles. Default 60 s. */
  until<Result>(
    condition: (() => Result) | PromiseLike<Result>,
    options?: { timeoutMs?: number },
  ): Promise<NonNullable<Result>>;
  /** Breaks a client's connection once. It then resumes. */
  cut<Of extends Game = G>(client: Client<Of>): void;
  networkOf<Of extends Game = G>(client: Client<Of>): TestNetwork;
  /** Shuts the server down, or lets it crash, and starts another on the same saves. Clients resume by themselves. */
  restart(options?: RestartOptions): Promise<void>;
  close(): Promise<void>;
}

const OPTION_NAMES = ["network", "datagramNetwork", "lane", "seed", "store", "onError"];
const SERVER_URL = "ws://test.invalid";

/** A real server on a virtual clock, without sockets. An exception of game code fails the next wait. */
export async function createTestServer<
  const G extends Game = Record<never, never>,
  User = undefined,
  Loaded = unknown,
  const Games extends Record<string, Game> = Record<string, Game>,
>(
  serverOptions: ServerOptions<G, User, Loaded, Games> = {},
  options: TestOptions = {},
): Promise<TestServer<G, User, Games>> {
  return (await testServerOf(serverOptions as ServerOptions, options)) as unknown as TestServer<
    G,
    User,
    Games
  >;
}

async function testServerOf(
  serverOptions: ServerOptions,
  options: TestOptions,
): Promise<TestServer> {
  checkOptions(options);
  const random = createRandom(options.seed ?? 1);
  const clock = Object.assign(new VirtualClock(), { random });
  const driver = new ClockDriver(clock);
  const lanes = new MemoryLanes();
  const networks = new Map<Client, TestNetwork>();
  const onError = options.onError ?? ((error: unknown) => driver.fail(error));
  const { codec, createLossDetector } = serverOptions;
  const watches = new Set<() => void>();
  const saves = options.store || serverOptions.store ? new MemorySaves() : undefined;
  const start = (given: ServerOptions): Promise<RunningServer> =>
    startServer(given, {
      clock,
      driver,
      datagrams: lanes.server,
      store: saves?.newStore(),
      onError,
    });
  let running = await start(serverOptions);

  let addresses = 0;
  function newNetwork({ network = "lan", datagramNetwork }: NetworkOptions): TestNetwork {
    const number = ++addresses;
    const address = `10.${(number >> 16) & 255}.${(number >> 8) & 255}.${number & 255}`;
    return createNetwork(
      {
        clock,
        nextSeed: () => random() * 2 ** 32,
        lanes: lanes.client,
        isUp: () => running.process.isAlive,
        accept: (socket, path) =>
          running.server.accept(running.process.adopt(socket), { path, address }),
      },
      network,
      datagramNetwork,
    );
  }

  function adopt(client: Client, network: TestNetwork): Client {
    const { load, loaded, request, ready, close } = client;
    networks.set(client, network);
    client.on("error", ({ code, cause }) => code === "LISTENER_FAILED" && onError(cause));
    client.load = (name) => driver.driving(load(name));
    client.loaded = () => driver.driving(loaded());
    client.request = (...args) => driver.driving(request(...args));
    client.ready = () => driver.driving(ready());
    client.close = () => driver.driving(close());
    return client;
  }

  function networkOf(client: { readonly on: unknown }): TestNetwork {
    // A proxy of a client, as a UI's store gives it, is another object with the same members.
    for (const [{ on }, network] of networks) if (on === client?.on) return network;
    throw new TestError("INVALID_ARGUMENT", "That is no client of this test. Await its connect.");
  }

  return {
    get server() {
      return running.server;
    },
    clock,
    networkOf,
    cut: (client) => networkOf(client).websocket.cut(),
    advance: async (durationMs) => void (await driver.run(durationMs, () => false)),

    async connect(given: ConnectOptions & NetworkOptions = {}) {
      const { network, datagramNetwork, lane, ...own } = given;
      const chosen = {
        network: network ?? options.network,
        datagramNetwork: datagramNetwork ?? (network ? undefined : options.datagramNetwork),
        lane: lane ?? options.lane ?? (serverOptions.datagrams ? "datagram" : "websocket"),
      };
      checkOptions(chosen);
      const way = newNetwork(chosen);
      const datagrams = chosen.lane === "datagram" ? way.datagrams : undefined;
      const { game } = own.kind ? (running.options.kinds?.[own.kind] ?? {}) : running.options;
      const parts = { game, codec, createLossDetector, clock, ...own };
      const connecting = connect(SERVER_URL, { ...parts, WebSocket: way.websocket, datagrams });
      return driver.settle(connecting.then((client) => adopt(client, way)));
    },

    listRooms(given = {}) {
      const WebSocket = newNetwork(options).websocket;
      return driver.settle(listRooms(SERVER_URL, { codec, clock, ...given, WebSocket }));
    },

    watchRooms(given, listener) {
      const WebSocket = newNetwork(options).websocket;
      const stop = watchRooms(
        SERVER_URL,
        { codec, clock, onError, ...given, WebSocket },
        (rooms) => {
          try {
            listener(rooms);
          } catch (error) {
            onError(error);
          }
        },
      );
      watches.add(stop);
      return stop;
    },

    until: (condition, { timeoutMs = 60_000 } = {}) =>
      (typeof condition === "function"
        ? untilTrue(driver, condition, timeoutMs)
        : driver.settle(condition, timeoutMs)) as never,

    async restart({ crash, downMs = 0, serverOptions: next = running.options } = {}) {
      if (!crash) await driver.settle(running.close());
      running.process.kill();
      await driver.run(downMs, () => false);
      running = await start(next as ServerOptions);
    },

    async close() {
      for (const stop of watches) stop();
      const closing = [running.close(), ...Array.from(networks.keys(), (client) => client.close())];
      await driver.settle(Promise.all(closing));
    },
  };
}

async function untilTrue(
  driver: ClockDriver,
  condition: () => unknown,
  timeoutMs: number,
): Promise<unknown> {
  let result: unknown;
  const isMet = (): boolean => {
    if (!((result = condition()) instanceof Promise)) return !!result;
    throw new TestError(
      "INVALID_ARGUMENT",
      "until takes a promise, or a function that is not async.",
    );
  };
  if (await driver.run(timeoutMs, isMet)) return result;
  throw new TestError("TIMED_OUT", `Not true within ${timeoutMs} virtual ms: ${String(condition)}`);
}

/** A misspelt option would leave a test on a perfect network. */
function checkOptions(options: TestOptions): void {
  const { network, datagramNetwork, lane = "websocket" } = options;
  const unknown = Object.keys(options).find((name) => !OPTION_NAMES.includes(name));
  if (unknown !== undefined) {
    throw new TestError(
      "INVALID_ARGUMENT",
      `"${unknown}" is no option. Use ${OPTION_NAMES.join(", ")}.`,
    );
  }
  if (lane !== "websocket" && lane !== "datagram") {
    throw new TestError("INVALID_ARGUMENT", 'lane must be "websocket" or "datagram".');
  }
  for (const each of [network, datagramNetwork]) conditionsOf(each ?? {});
}
