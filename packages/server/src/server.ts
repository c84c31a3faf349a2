import type { Server as HttpServer } from "node:http";
import type { ServerOptions as TlsOptions } from "node:https";
import { RaskError } from "@rask/connection";
import { publicFace } from "@rask/connection/internal-server";
import type { Game } from "@rask/replication";
import { checkInteger } from "./limits.ts";
import { type AcceptOptions, arrivalOf, GivenSocket, type SocketLike } from "./net/given-socket.ts";
import { type Listener, startListener } from "./net/listener.ts";
import { routeUpgrades } from "./net/upgrade-route.ts";
import { WebSocketAcceptor } from "./net/websocket-acceptor.ts";
import type { ServerOptions } from "./options.ts";
import { type ResourceFolder, sourceOf } from "./resources/folder/option.ts";
import type { ResourceStore } from "./resources/resource-store.ts";
import { ServedFolder } from "./resources/served-folder.ts";
import type { RoomService } from "./rooms/room-handle.ts";
import type { Room } from "./rooms/room.ts";
import { ServerCore } from "./server-core.ts";
import type { ServerStats } from "./stats.ts";

export interface ListenOptions {
  /** Default 0, which takes a free port. */
  port?: number;
  /** Default 127.0.0.1. Use `0.0.0.0` or `::` to let other machines in. */
  host?: string;
  /** The options of `https.createServer`, to serve `wss:`. */
  tls?: TlsOptions;
}

export interface Server<
  G extends Game = Game,
  User = unknown,
  Kind extends string = string,
> extends RoomService<User, Kind> {
  /** The rooms that run on this server, by name. */
  readonly rooms: ReadonlyMap<string, Room<G, User>>;
  readonly resources: ResourceStore;
  /** Loads the resources, then listens on a port of its own. */
  listen(options?: ListenOptions): Promise<{ port: number; url: string }>;
  /** Loads the resources, then takes the WebSockets under `path` of an `http` or `https` server. */
  attach(httpServer: HttpServer, options?: { path?: string }): Promise<void>;
  /** Loads the resources and joins the cluster. Only a server that just `accept`s needs the call. */
  start(): Promise<void>;
  /** Takes an open socket of a native client, from any transport, before its first message. */
  accept(socket: SocketLike, options?: AcceptOptions): void;
  stats(): ServerStats;
  /**
   * Takes no new rooms, gives the running ones up to `graceMs` (default 0), then closes all. It waits
   * for async `leave` and `close` listeners, up to `limits.shutdownMs`. With a `store`, the rooms
   * are saved and handed over at once instead.
   */
  close(options?: { graceMs?: number }): Promise<void>;
}

export function createServer<
  const G extends Game = Record<never, never>,
  User = undefined,
  Loaded = unknown,
  const Games extends Record<string, Game> = Record<string, Game>,
>(options: ServerOptions<G, User, Loaded, Games> = {}): Server<G, User, keyof Games & string> {
  const core = new ServerCore(options as ServerOptions);
  const { settings, clock, reporter, counters, gateway } = core;
  const { limits, trustProxy } = settings;
  const { resources } = options;
  const folder =
    resources === undefined
      ? undefined
      : new ServedFolder(sourceOf(resources), limits, core.resources, reporter.warn.bind(reporter));
  const acceptor = new WebSocketAcceptor(
    { limits, trustProxy, counters, frames: core.frames },
    (socket, arrival) => gateway.accept(socket, arrival),
  );
  const listeners: Listener[] = [];
  const cleanUps: (() => void)[] = [];
  let started: Promise<void> | undefined;
  let isStarted = false;
  let closed: Promise<void> | undefined;

  async function load(): Promise<void> {
    await folder?.load();
    await options.store?.open();
    await core.rooms.register((question) => core.desk.answer(question));
    core.resources.onChange(({ name }, removed) => {
      reporter.logger.info({ resource: name, removed }, "A resource changed.");
    });
    if (!folder || !(options.watchResources || (resources as ResourceFolder).watch)) return;
    cleanUps.push(folder.watch((error) => reporter.error(error, "A resource was not updated.")));
  }

  async function start(): Promise<void> {
    if (!closed) {
      await (started ??= load()).catch((error: unknown) => {
        started = undefined;
        throw error;
      });
    }
    checkOpen();
    isStarted = true;
  }

  function checkOpen(): void {
    if (closed) throw new RaskError("BAD_CALL", "The server is closed. Make a new one.");
  }

  async function shutDown(drained: Promise<void>): Promise<void> {
    await drained;
    await started?.catch(() => {});
    for (const cleanUp of cleanUps) cleanUp();
    gateway.close();
    core.hooks.close();
    await acceptor.closed();
    const leaveCluster = core.rooms
      .saved()
      .then(() => Promise.all([core.directory.close(), options.store?.close()]));
    await Promise.all([...listeners.map((each) => each.close()), leaveCluster]);
  }

  const store = publicFace<ResourceStore>(core.resources, {
    size: true,
    get: true,
    set: true,
    delete: true,
    [Symbol.iterator]: true,
  });
  store.set = (name, bytes, given) => {
    reporter.checkOptions("resources.set", given, ["type", "id", "atlas", "texture", "character"]);
    return core.resources.set(name, bytes, given);
  };

  return {
    rooms: core.rooms.faces as unknown as ReadonlyMap<string, Room<G, User>>,
    resources: store,
    start,
    stats: () => core.stats(),

    async createRoom(given) {
      if (!isStarted) await start();
      return core.desk.create(given);
    },

    async findRoom(name) {
      if (!isStarted) await start();
      return core.desk.find(name);
    },

    async listen(given = {}) {
      const { port = 0, host = "127.0.0.1", tls } = given;
      reporter.checkOptions("listen", given, ["port", "host", "tls"]);
      checkInteger("port", port, 0, 65_535);
      await start();
      const listener = await startListener(
        { limits, trustProxy, clock, counters, reporter },
        acceptor,
        { port, host, tls },
      );
      if (closed) await listener.close();
      checkOpen();
      listeners.push(listener);
      return { port: listener.port, url: listener.url };
    },

    async attach(httpServer, given = {}) {
      const { path = "/" } = given;
      reporter.checkOptions("attach", given, ["path"]);
      await start();
      cleanUps.push(routeUpgrades(httpServer, path, (...args) => acceptor.upgrade(...args)));
    },

    accept(socket, request = {}) {
      if (!isStarted) throw new RaskError("BAD_CALL", "Await server.start() before accept.");
      reporter.checkOptions("accept", request, ["path", "address", "headers"]);
      const given = new GivenSocket(socket, { limits, clock, counters, codec: core.wire.codec });
      gateway.accept(given, arrivalOf(request));
    },

    close(given = {}) {
      const { graceMs = 0 } = given;
      reporter.checkOptions("close", given, ["graceMs"]);
      // A second call can bring the deadline forward.
      const drained = core.drain(checkInteger("graceMs", graceMs, 0));
      closed ??= shutDown(drained);
      // Even if the rest fails, since a program that hears so may exit.
      const ended = core.lastListeners.ended(drained);
      return closed.finally(() => ended);
    },
  };
}
