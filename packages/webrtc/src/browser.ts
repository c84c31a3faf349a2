import { browserPeer } from "./browser-peer.ts";
import { readClientOptions, type WebrtcClientOptions } from "./ice-servers.ts";
import { createTransport, type WebrtcTransport } from "./webrtc-lane.ts";

export type { IceServer, WebrtcClientOptions } from "./ice-servers.ts";
export { WebrtcError, type WebrtcErrorCode } from "./webrtc-error.ts";
export type { WebrtcTransport } from "./webrtc-lane.ts";

/** The client's datagram transport. In a browser without WebRTC, each lane closes at once. */
export function webrtc(options: WebrtcClientOptions = {}): WebrtcTransport {
  const endpoints = readClientOptions(options);
  return createTransport({ createPeer: (events) => browserPeer(endpoints, events) });
}
