import { WebrtcError } from "./webrtc-error.ts";

/** A STUN or TURN server, in the form that browsers take. */
export interface IceServer {
  urls: string | string[];
  username?: string;
  credential?: string;
}

export interface WebrtcClientOptions {
  /** None by default. A TURN server helps players whose network lets no UDP out. */
  iceServers?: readonly IceServer[];
}

/** One URL of an `IceServer`, taken apart. */
export interface IceEndpoint {
  readonly url: string;
  readonly scheme: string;
  readonly hostname: string;
  readonly port: number;
  readonly tcp: boolean;
  readonly username?: string;
  readonly credential?: string;
}

const ICE_URL =
  /^(stun|turns?):(?:([\w.-]+)|\[([\da-f:.]+)\])(?::(\d+))?(?:\?transport=(udp|tcp))?$/;

export function readClientOptions({ iceServers, ...unknown }: WebrtcClientOptions): IceEndpoint[] {
  for (const name of Object.keys(unknown)) {
    console.warn(`Rask: webrtc has no option "${name}". It has iceServers.`);
  }
  return readIceServers(iceServers);
}

/** Checks the option at once, since a fault found later would only show as a missing lane. */
export function readIceServers(servers: readonly IceServer[] = []): IceEndpoint[] {
  if (!Array.isArray(servers)) throw invalid("is not an array");
  return servers.flatMap((server: IceServer) =>
    [server?.urls].flat().map((url) => {
      const [, scheme, name, ipv6, digits, transport] = ICE_URL.exec(url) ?? [];
      const port = Number(digits ?? (scheme === "turns" ? 5349 : 3478));
      if (!scheme || port < 1 || port > 65535 || (scheme === "stun" && transport)) {
        throw invalid('needs entries such as { urls: "stun:HOST:PORT" }');
      }
      const { username, credential } = server;
      if (scheme !== "stun" && (typeof username !== "string" || typeof credential !== "string")) {
        throw invalid("has a TURN server without username and credential");
      }
      const tcp = transport === "tcp";
      return { url, scheme, hostname: name ?? ipv6!, port, tcp, username, credential };
    }),
  );
}

function invalid(problem: string): WebrtcError {
  return new WebrtcError("INVALID_OPTION", `iceServers ${problem}.`);
}
