import { lookup } from "node:dns/promises";
import { folderStore, type Logger, type ServerOptions } from "@rask/server";
import type { WebrtcServerTransport } from "@rask/webrtc/server";
import { codeOf, CommandError } from "../command-error.ts";
import { importGameModule, isPlainObject } from "../game-module.ts";
import { type ServeFlags, spell } from "./flags.ts";
import { readRedisTls } from "./tls.ts";

/** The game's own options, with the flags on top. Those for datagrams are left to `datagramsOf`. */
export async function serverOptionsOf(
  own: ServerOptions,
  folder: string | undefined,
  flags: ServeFlags,
  logger: Logger,
): Promise<ServerOptions> {
  const options: ServerOptions = {
    ...own,
    logger: own.logger ?? logger,
    resources: resourcesOf(folder, flags, own.resources),
    watchResources: flags.watch ?? own.watchResources,
    roomCapacity: flags.roomCapacity ?? own.roomCapacity,
    origins: flags.origin ?? own.origins,
    trustProxy: flags.trustProxy ?? own.trustProxy,
  };

  if (flags.jwt) {
    const { authenticateByJwt } = await import("./jwt.ts");
    options.authenticate = await authenticateByJwt(flags, logger, own.authenticate);
  } else if (process.env.RASK_JWT_SECRET) {
    logger.warn({}, "RASK_JWT_SECRET is set, but without --jwt it is not used.");
  }
  if (flags.store !== undefined) options.store = folderStore(flags.store);
  if (flags.redis !== undefined) Object.assign(options, await redisPartsOf(flags));
  if (flags.udpPort === undefined) return options;
  own.datagrams?.close?.();
  return { ...options, datagrams: undefined };
}

/** DIR takes the place of the module's folder. What the module keeps private stays so. */
function resourcesOf(
  given: string | undefined,
  { all, ignore = [], watch }: ServeFlags,
  own: ServerOptions["resources"],
): ServerOptions["resources"] {
  const settings = typeof own === "object" ? own : undefined;
  const folder = given ?? settings?.folder ?? (own as string | undefined);
  if (folder === undefined && (all || watch)) {
    const flag = all ? "--all" : "--watch";
    throw new CommandError(`${flag} needs a folder: rask serve DIR ${flag}.`);
  }
  if (all || settings) {
    return { ...settings, folder: folder!, ignore: [settings?.ignore ?? [], ignore].flat() };
  }
  if (ignore.length > 0) throw new CommandError("--ignore needs --all too.");
  return folder;
}

export async function optionsOfModule(file: string | undefined): Promise<ServerOptions> {
  if (file === undefined) return {};
  const options = (await importGameModule(file)).default;
  if (isPlainObject(options)) return options;
  const example = "export default { game, onRoom(room) {} }";
  throw new CommandError(`--game: ${file} must export createServer's options: ${example}.`);
}

async function redisPartsOf(flags: ServeFlags): Promise<Pick<ServerOptions, "cluster" | "store">> {
  const { redisCluster, redisStore } = await import("@rask/redis");
  try {
    const options = {
      url: flags.redis!,
      keyPrefix: flags.redisPrefix,
      leaseMs: flags.redisLeaseSeconds && flags.redisLeaseSeconds * 1000,
      tls: await readRedisTls(flags),
    };
    const cluster = redisCluster({ ...options, publicUrl: flags.publicUrl! });
    return flags.redisStore ? { cluster, store: redisStore(options) } : { cluster };
  } catch (error) {
    throw inTermsOfFlags(error, {
      url: spell(flags, "redis"),
      publicUrl: "--public-url",
      tls: spell(flags, flags.redisCa ? "redisCa" : "redisCert"),
    });
  }
}

/** Binds the port of `--udp-port`, if that is given. */
export async function datagramsOf(
  flags: ServeFlags,
  logger: Logger,
): Promise<WebrtcServerTransport | undefined> {
  if (flags.udpPort === undefined) return undefined;
  // Behind a proxy the WebSocket listens on loopback, where no public address could lead.
  const name = flags.udpHost ?? (flags.udpPublicAddress ? undefined : flags.host);
  const host = name === undefined ? undefined : await addressOf(name);
  const { webrtc } = await import("@rask/webrtc/server");
  try {
    return webrtc({ port: flags.udpPort, host, publicAddress: flags.udpPublicAddress });
  } catch (error) {
    if (codeOf(error) !== "ADDON_UNAVAILABLE") {
      throw inTermsOfFlags(error, { publicAddress: "--udp-public-address", host: "--udp-host" });
    }
    logger.warn({ reason: (error as Error).message }, "No datagrams: games use the WebSocket.");
    return undefined;
  }
}

async function addressOf(host: string): Promise<string> {
  if (host === "localhost") return host;
  const found = await lookup(host).catch(() => undefined);
  if (found) return found.address;
  throw new CommandError(`Cannot listen on ${host}. The host's name is unknown.`);
}

/** A library's refusal starts with the name of its option, which the user knows as a flag. */
function inTermsOfFlags(error: unknown, flags: Record<string, string>): unknown {
  if (codeOf(error) !== "INVALID_OPTION") return error;
  return new CommandError((error as Error).message.replace(/^\w+/, (name) => flags[name] ?? name));
}
