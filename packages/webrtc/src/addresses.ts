import { isIP, SocketAddress } from "node:net";
import type { NetworkInterfaceInfo } from "node:os";
import type { Address } from "./signals.ts";
import { WebrtcError } from "./webrtc-error.ts";

export function isPort(port: number): boolean {
  return Number.isInteger(port) && port >= 0 && port <= 65535;
}

/** The address to bind, or nothing for every interface of both families. */
export function readHost(host: string | undefined): string | undefined {
  if (host === undefined || host === "::") return undefined;
  if (host === "localhost") return "127.0.0.1";
  if (isIP(host)) return host;
  throw new WebrtcError("INVALID_OPTION", `host must be an IP address, not "${host}".`);
}

export interface PublicAddress {
  readonly ip: string;
  readonly port?: number;
}

type Interfaces = () => NodeJS.Dict<NetworkInterfaceInfo[]>;

/** Reads `IP`, `IPv4:PORT` or `[IPv6]:PORT`. */
export function readPublicAddress(text: string): PublicAddress {
  const [, ipv4, ipv6, digits] = /^(?:([\d.]+)|\[(.+)\])(?::(\d+))?$/.exec(text) ?? [];
  const ip = ipv4 ?? ipv6 ?? text;
  const port = digits === undefined ? undefined : Number(digits);
  const usable = isIP(ip) && !/^[0.:]+$|%/.test(ip);
  if (usable && (port === undefined || (isPort(port) && port > 0))) return { ip, port };
  throw new WebrtcError(
    "INVALID_OPTION",
    `publicAddress must be an IP address that players can reach, alone or with a port, not "${text}".`,
  );
}

/**
 * A socket on all interfaces answers from the machine's first address, and a client that wrote to
 * another drops that answer. So if clients are told just one address of this machine, it is bound.
 */
export function hostToBind(
  host: string | undefined,
  port: number,
  named: readonly PublicAddress[],
  interfaces: Interfaces,
): string | undefined {
  const [only, ...others] = named;
  if (!only || others.length > 0 || (host !== undefined && host !== "0.0.0.0")) return host;
  const ip = new SocketAddress({ address: only.ip, family: `ipv${isIP(only.ip) as 4 | 6}` })
    .address;
  // Another port, or loopback as a container is told, means that something forwards the packets.
  if ((only.port ?? port) !== port || /^127\.|^::1$/.test(ip)) return host;
  const own = Object.values(interfaces()).flatMap((addresses) => addresses ?? []);
  return own.some(({ address }) => address === ip) ? ip : host;
}

/**
 * Where a socket bound to `host` can be reached. Loopback comes last: it is no use to other
 * machines, and the others also serve a page on localhost whose browser shuns loopback.
 */
export function localAddresses(
  host: string | undefined,
  port: number,
  interfaces: Interfaces,
): Address[] {
  if (host !== undefined && host !== "0.0.0.0") return [{ ip: host, port }];
  const rank = ({ internal, family }: NetworkInterfaceInfo): number =>
    (internal ? 2 : 0) + (family === "IPv4" ? 0 : 1);
  return Object.values(interfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family, scopeid }) => family === "IPv4" || (host === undefined && !scopeid))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ address }) => ({ ip: address, port }));
}
