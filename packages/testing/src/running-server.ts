import type { VirtualClock } from "@rask/netsim";
import {
  createServer,
  type DatagramTransport,
  type Game,
  type RoomHandle,
  type RoomStore,
  type Server,
  type ServerOptions,
} from "@rask/server";
import type { ClockDriver } from "./clock-driver.ts";
import { withRealTimeHooks } from "./real-time.ts";
import { ServerProcess } from "./server-process.ts";

export interface ServerParts {
  readonly clock: VirtualClock & { random(): number };
  readonly driver: ClockDriver;
  readonly datagrams: DatagramTransport;
  readonly store: RoomStore | undefined;
  readonly onError: (error: unknown) => void;
}

export interface RunningServer {
  /** Each of its promises runs the clock when it is awaited. */
  readonly server: Server;
  readonly options: ServerOptions;
  readonly process: ServerProcess;
  /** It does not run the clock. */
  close(): Promise<void>;
}

export async function startServer(
  options: ServerOptions,
  parts: ServerParts,
): Promise<RunningServer> {
  const { clock, driver, datagrams, store, onError } = parts;
  const process = new ServerProcess(clock);
  const server = createServer<Game, unknown>({
    ...withRealTimeHooks(clock, options),
    clock: process.clock,
    datagrams,
    store: store && process.guard(store),
    onError(error, room) {
      if (!process.isAlive) return undefined;
      onError(error);
      return options.onError?.(error, room);
    },
  });
  await server.start();

  const { close, createRoom, findRoom } = server;
  const driven = (room: RoomHandle): RoomHandle => ({
    ...room,
    reserve: (given) => driver.driving(room.reserve(given)),
  });
  server.createRoom = (given) => driver.driving(createRoom(given).then(driven));
  server.findRoom = (name) => driver.driving(findRoom(name).then((room) => room && driven(room)));
  server.close = (how) => driver.driving(close(how));
  return { server, options, process, close };
}
