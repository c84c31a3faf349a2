import { type Command, Option } from "commander";
import { CommandError } from "../command-error.ts";
import { portNumber, repeated, someText, wholeNumber } from "../flag-values.ts";

export interface ServeFlags {
  port: number;
  host: string;
  game?: string;
  roomCapacity?: number;
  all?: true;
  ignore?: string[];
  watch?: true;
  udpPort?: number;
  udpHost?: string;
  udpPublicAddress?: string[];
  jwt?: true;
  jwtIssuer?: string;
  jwtAudience?: string;
  origin?: string[];
  trustProxy?: true;
  tlsCert?: string;
  tlsKey?: string;
  redis?: string;
  publicUrl?: string;
  redisPrefix?: string;
  redisLeaseSeconds?: number;
  redisCa?: string;
  redisCert?: string;
  redisKey?: string;
  store?: string;
  redisStore?: true;
  logLevel: string;
  metricsPort?: number;
  metricsHost?: string;
  inspectorPort?: number;
  drainSeconds: number;
}

export const LOOPBACK = "127.0.0.1";
export const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

export function addServeFlags(command: Command): Command {
  return command
    .optionsGroup("The game:")
    .option("--port <N>", "the TCP port; 0 takes a free one", portNumber, 8080)
    .option("--host <HOST>", "0.0.0.0 or :: lets other machines in", someText, LOOPBACK)
    .option("--game <FILE>", "a module whose default export is createServer's options", someText)
    .option("--room-capacity <N>", "players in a room (default: 2)", wholeNumber(1, 2 ** 31 - 1))
    .option("--all", "serve every file of DIR, and not only PNG, MP3 and Spine files")
    .option("--ignore <GLOB>", "with --all, keep these files private; can repeat", repeated)
    .option("--watch", "deliver each resource again when its file is saved")
    .optionsGroup("Datagrams:")
    .option("--udp-port <N>", "offer the WebRTC lane on this UDP port", portNumber)
    .option("--udp-public-address <IP[:PORT]>", "where clients reach it; can repeat", repeated)
    .option(
      "--udp-host <HOST>",
      "the address to bind (default: --host, or all with a public address)",
      someText,
    )
    .optionsGroup("Who gets in:")
    .option("--jwt", "admit only JWTs signed with the secret in RASK_JWT_SECRET")
    .option("--jwt-issuer <TEXT>", "the iss that a token must have", someText)
    .option("--jwt-audience <TEXT>", "the aud that a token must have", someText)
    .option("--origin <URL>", "admit only pages of this origin; can repeat", repeated)
    .option("--trust-proxy", "take a client's address from X-Forwarded-For")
    .option("--tls-cert <FILE>", "serve wss: with this PEM certificate chain", someText)
    .option("--tls-key <FILE>", "the certificate's PEM private key", someText)
    .optionsGroup("Many machines:")
    .addOption(new Option("--redis <URL>", "share rooms through this Redis").env("RASK_REDIS_URL"))
    .option("--public-url <URL>", "the ws: or wss: address of this very server")
    .option("--redis-prefix <TEXT>", 'the start of every key (default: "rask:")', someText)
    .option(
      "--redis-lease-seconds <N>",
      "until a dead server loses its rooms (default: 10)",
      wholeNumber(1, 3600),
    )
    .option("--redis-ca <FILE>", "for rediss:, trust these PEM certificates", someText)
    .option("--redis-cert <FILE>", "for rediss:, show this PEM certificate", someText)
    .option("--redis-key <FILE>", "that certificate's PEM private key", someText)
    .optionsGroup("Saving:")
    .option("--store <DIR>", "save rooms in this folder, so that they outlive a restart", someText)
    .addOption(new Option("--redis-store", "save rooms in the Redis of --redis").conflicts("store"))
    .optionsGroup("Operating:")
    .addOption(
      new Option("--log-level <LEVEL>", "of the log on stderr").choices(LOG_LEVELS).default("info"),
    )
    .option("--metrics-port <N>", "serve /metrics and /health on this port", portNumber)
    .option("--metrics-host <HOST>", `the address to bind (default: "${LOOPBACK}")`, someText)
    .option("--inspector-port <N>", "serve the inspector on this port of loopback", portNumber)
    .option("--drain-seconds <N>", "how long games get after SIGTERM", wholeNumber(0, 86_400), 25);
}

const NEEDS: [flag: keyof ServeFlags, needed: keyof ServeFlags][] = [
  ["udpHost", "udpPort"],
  ["udpPublicAddress", "udpPort"],
  ["jwtIssuer", "jwt"],
  ["jwtAudience", "jwt"],
  ["tlsCert", "tlsKey"],
  ["tlsKey", "tlsCert"],
  ["redis", "publicUrl"],
  ["publicUrl", "redis"],
  ["redisStore", "redis"],
  ["redisPrefix", "redis"],
  ["redisLeaseSeconds", "redis"],
  ["redisCa", "redis"],
  ["redisCert", "redis"],
  ["redisCert", "redisKey"],
  ["redisKey", "redisCert"],
  ["metricsHost", "metricsPort"],
];

/** A flag that would do nothing is refused, or a server would seem guarded and not be. */
export function checkServeFlags(flags: ServeFlags): void {
  for (const [flag, needed] of NEEDS) {
    if (flags[flag] === undefined || flags[needed] !== undefined) continue;
    throw new CommandError(`${spell(flags, flag)} needs ${spell(flags, needed)} too.`);
  }
}

/** A setting as the user gave it. */
export function spell(flags: ServeFlags, name: keyof ServeFlags): string {
  const isVariable = name === "redis" && flags.redis && flags.redis === process.env.RASK_REDIS_URL;
  return isVariable ? "RASK_REDIS_URL" : `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}
