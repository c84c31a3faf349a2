import { type ConnectionOptions, createSecureContext } from "node:tls";
import { ClusterError } from "./cluster-error.ts";

export interface RedisOptions {
  /** `redis://[user:password@]host[:port][/database]`, or `rediss://` for TLS. */
  url: string;
  /** The start of every key. Games with different prefixes can share a Redis. Default: `rask:`. */
  keyPrefix?: string;
  /** How long a silent server keeps its rooms. The same on all servers. Default: 10,000. */
  leaseMs?: number;
  /** How long to wait for an answer from Redis. Default: 1,000. */
  timeoutMs?: number;
  /** For `rediss://`: options of `tls.connect`, such as `ca`, or `cert` and `key`. */
  tls?: ConnectionOptions;
}

export interface RedisClusterOptions extends RedisOptions {
  /** Where clients reach this very server, such as `wss://eu1.example.com`. */
  publicUrl: string;
}

export interface Settings extends Required<Omit<RedisOptions, "url" | "tls">> {
  readonly url: URL;
  /** Undefined without TLS. */
  readonly tls: ConnectionOptions | undefined;
  readonly heartbeatMs: number;
}

export interface ClusterSettings extends Settings {
  readonly publicUrl: string;
}

export function readClusterOptions(options: RedisClusterOptions): ClusterSettings {
  const settings = readOptions(options);
  const own = readUrl(options.publicUrl, /^wss?:$/);
  if (!own || own.username || own.password || own.search || own.hash) {
    throw invalid("publicUrl must be a ws:// or wss:// URL without a password or a query");
  }
  return { ...settings, publicUrl: own.href.replace(/\/+$/, "") };
}

export function readOptions(options: RedisOptions): Settings {
  const { keyPrefix = "rask:", leaseMs = 10_000, timeoutMs = 1000 } = options ?? {};
  // No message repeats a URL, which may hold a password.
  const url = readUrl(options?.url, /^rediss?:$/);
  if (!url || !/^\/?\d*$/.test(url.pathname) || url.search || url.hash) {
    throw invalid(
      "url must be redis://[user:password@]host[:port][/database] or the same with rediss://, " +
        "with special characters in the password percent-encoded",
    );
  }
  if (typeof keyPrefix !== "string") throw invalid("keyPrefix must be a string");
  checkDuration("leaseMs", leaseMs, 100);
  checkDuration("timeoutMs", timeoutMs, 1);
  return {
    url,
    tls: readTls(url, options.tls),
    keyPrefix,
    leaseMs,
    timeoutMs,
    heartbeatMs: Math.min(500, Math.floor(leaseMs / 5)),
  };
}

function readUrl(text: string, protocol: RegExp): URL | undefined {
  try {
    const url = new URL(text);
    // Throws on a stray percent sign.
    decodeURIComponent(`${url.username}:${url.password}`);
    return protocol.test(url.protocol) && url.hostname ? url : undefined;
  } catch {
    return undefined;
  }
}

function readTls(url: URL, tls: ConnectionOptions | undefined): ConnectionOptions | undefined {
  if (url.protocol !== "rediss:") {
    if (tls) throw invalid("tls needs a URL that starts with rediss://");
    return undefined;
  }
  try {
    createSecureContext(tls);
    return tls ?? {};
  } catch (error) {
    throw invalid(`tls must be options for tls.connect (${(error as { code?: string }).code})`);
  }
}

function checkDuration(name: string, value: number, least: number): void {
  if (Number.isInteger(value) && value >= least && value <= 3_600_000) return;
  throw invalid(`${name} must be a whole number from ${least} to 3600000`);
}

function invalid(problem: string): ClusterError {
  return new ClusterError("INVALID_OPTION", `${problem}.`);
}
