/** A client sends its offer. The server sends its answer, then the addresses to try. */
export type Signal = { sdp: string } | { candidate: string };

export interface Address {
  readonly ip: string;
  readonly port: number;
}

/** The largest message that a lane takes. The addon's send buffer is at least as large. */
export const MAX_MESSAGE_BYTES = 4096;

const MAX_SIGNAL_LENGTH = 16_384;

/** The only parts of a description that are read. None can hold an address or a line break. */
const ATTRIBUTES = {
  mid: /^[\w-]{1,32}$/,
  "ice-ufrag": /^[\w+/-]{4,256}$/,
  "ice-pwd": /^[\w+/-]{22,256}$/,
  fingerprint: /^sha-256 [\da-f]{2}(:[\da-f]{2}){31}$/i,
  setup: /^(actpass|active|passive)$/,
};

/** Throws if the text is no signal. */
export function readSignal(text: string): Signal {
  if (text.length > MAX_SIGNAL_LENGTH) throw new Error("The signal is too long.");
  const { sdp, candidate } = JSON.parse(text) as Record<string, unknown>;
  if (typeof sdp === "string") return { sdp: rebuildDescription(sdp) };
  if (typeof candidate === "string") return { candidate };
  throw new Error("The signal has neither a description nor a candidate.");
}

/**
 * Writes a description of one data channel afresh around the credentials of the given one. So no
 * candidate, address or media section survives, and a native parser never sees a peer's text.
 */
export function rebuildDescription(sdp: string): string {
  const lines = sdp.split(/\r?\n/);
  const kept = Object.entries(ATTRIBUTES).map(([name, pattern]) => {
    const line = lines.find((each) => each.startsWith(`a=${name}:`)) ?? "";
    if (pattern.test(line.slice(`a=${name}:`.length))) return line;
    throw new Error(`The description has no valid ${name}.`);
  });
  return [
    "v=0",
    "o=- 0 0 IN IP4 0.0.0.0",
    "s=-",
    "t=0 0",
    `a=group:BUNDLE ${readMid(kept[0]!)}`,
    "m=application 9 UDP/DTLS/SCTP webrtc-datachannel",
    "c=IN IP4 0.0.0.0",
    ...kept,
    "a=ice-options:trickle",
    "a=sctp-port:5000",
    `a=max-message-size:${MAX_MESSAGE_BYTES}`,
    "",
  ].join("\r\n");
}

export function readMid(sdp: string): string {
  return /^a=mid:(\S+)/m.exec(sdp)![1]!;
}

/** A lower `rank` is preferred. */
export function writeCandidate({ ip, port }: Address, rank: number): string {
  return `candidate:${rank + 1} 1 udp ${2 ** 31 - 2 ** 24 - 1 - rank * 256} ${ip} ${port} typ host`;
}

/** The address of a UDP candidate. A host name gives nothing, so that none is ever resolved. */
export function readCandidate(candidate: string): Address | undefined {
  const [, ip, port] =
    /^(?:a=)?candidate:\S+ 1 udp \d+ ((?:\d{1,3}\.){3}\d{1,3}|[\da-f]*:[\da-f:.]+) (\d{1,5}) typ /i.exec(
      candidate,
    ) ?? [];
  return ip ? { ip, port: Number(port) } : undefined;
}
