import * as http from "node:http";
import * as https from "node:https";
import type { Socket } from "node:net";
import { createServer, type Logger, type Server, type ServerOptions } from "@rask/server";
import type { WebrtcServerTransport } from "@rask/webrtc/server";
import { codeOf, CommandError } from "../../command-error.ts";
import { answer } from "../../listen.ts";
import type { ServeFlags } from "../../serve/flags.ts";
import { type Opened, openSidePorts } from "../../serve/side-ports.ts";
import { datagramsOf, optionsOfModule, serverOptionsOf } from "../../serve/server-options.ts";
import { readTls } from "../../serve/tls.ts";
import type { Arguments, Order } from "../messages.ts";
import { readableLogger } from "./readable-log.ts";
import { RelayStore, type SaveListener } from "./relay-store.ts";
import { warningOfDoubles } from "./warn-of-doubles.ts";

/** A reload waits this long for requests, of which one in a queue may never end. */
const SHUTDOWN_MS = 300;

interface Loaded {
  readonly server: Server;
  readonly flags: ServeFlags;
  readonly logger: Logger;
  /** It does not listen, and is handed its connections. */
  readonly web: http.Server;
  /** Undefined if the user has named a store. */
  readonly relay: RelayStore | undefined;
}

/** The server of one version of the rules. It binds no port before `open`. */
export class DevServer {
  /** A failure now is one of the rules, and not of a flag. */
  isAtRules: boolean = false;
  isOpen: boolean = false;
  readonly #saved: SaveListener;
  #loaded: Loaded | undefined;
  #lanes: WebrtcServerTransport | undefined;

  constructor(saved: SaveListener) {
    this.#saved = saved;
  }

  async load({ folder, flags }: Arguments): Promise<void> {
    const logger = readableLogger(flags.logLevel);
    const tls = await readTls(flags);
    const web = tls ? https.createServer(tls) : http.createServer();
    web.on("request", (_, response) => answer(response, 426, "Connect with a WebSocket.\n"));
    const own = await this.#ofRules(() => optionsOfModule(flags.game));
    const given = await serverOptionsOf(own, folder, flags, logger);
    const relay = given.store ? undefined : new RelayStore(this.#saved);
    const options: ServerOptions = {
      ...warningOfDoubles(given, logger),
      admitOutdated: given.admitOutdated ?? true,
      watchResources: given.watchResources ?? (given.resources === undefined ? undefined : true),
      limits: { shutdownMs: SHUTDOWN_MS, ...given.limits },
      store: given.store ?? relay,
      ...(flags.udpPort !== undefined && {
        datagrams: { open: (host) => this.#lanes!.open(host) },
      }),
    };
    const server = await this.#ofRules(() => createServer(options));
    // A cluster must not see two servers at one address.
    if (!options.cluster) await server.start();
    this.#loaded = { server, flags, logger, web, relay };
  }

  async open({ saves, ports }: Extract<Order, { type: "open" }>): Promise<Opened> {
    const { server, logger, web, relay } = this.#loaded!;
    const flags = { ...this.#loaded!.flags, ...ports };
    this.#lanes = await datagramsOf(flags, logger);
    relay?.fill(saves);
    // Before any client asks, so that none is refused for a save that no longer fits.
    const names = relay ? [...saves.keys()] : [];
    await this.#ofRules(() => Promise.all(names.map((name) => this.#restore(name))));
    await server.attach(web);
    const opened = await openSidePorts(server, flags, this.#lanes?.port);
    this.isOpen = true;
    return opened;
  }

  take(socket: Socket): void {
    this.#loaded!.web.emit("connection", socket);
  }

  async handOver(): Promise<void> {
    const { server, logger } = this.#loaded!;
    // A shutdown would try for seconds to save what cannot be.
    for (const room of [...server.rooms.values()]) {
      await room.save().catch((error: unknown) => {
        if (codeOf(error) !== "BAD_SAVE") return;
        logger.warn({ room: room.name }, "A room cannot be saved, so it starts afresh.");
        room.close("The rules have changed, and the room could not be saved.");
      });
    }
    await server.close();
  }

  async stop(): Promise<void> {
    if (!this.#loaded) return;
    const { server, relay } = this.#loaded;
    if (relay) for (const room of [...server.rooms.values()]) room.close("The server has stopped.");
    await server.close();
  }

  async #restore(name: string): Promise<void> {
    const { server, logger, relay } = this.#loaded!;
    await server.findRoom(name).catch(async (error: unknown) => {
      if (!/BAD_SAVE|REFUSED|ROOM_CLOSED/.test(`${codeOf(error)}`)) {
        // The fault is in the rules, so the save is kept and the reload fails.
        throw new CommandError(`The room ${JSON.stringify(name)} did not load.`);
      }
      logger.warn({ room: name }, "A room does not fit the new rules, so it starts afresh.");
      await relay!.remove(name);
    });
  }

  async #ofRules<Result>(work: () => Result): Promise<Awaited<Result>> {
    this.isAtRules = true;
    const result = await work();
    this.isAtRules = false;
    return result;
  }
}
