import { loadAddon } from "./addon.ts";
import { readClientOptions, type WebrtcClientOptions } from "./ice-servers.ts";
import { nativeIceServers, NativePeer } from "./native-peer.ts";
import { createTransport, type WebrtcTransport } from "./webrtc-lane.ts";

export type { IceServer, WebrtcClientOptions } from "./ice-servers.ts";
export { WebrtcError, type WebrtcErrorCode } from "./webrtc-error.ts";
export type { WebrtcTransport } from "./webrtc-lane.ts";

/** The client's datagram transport on Node. */
export function webrtc(options: WebrtcClientOptions = {}): WebrtcTransport {
  const iceServers = nativeIceServers(readClientOptions(options));
  const addon = loadAddon();
  return createTransport({
    createPeer: (events, isUnthrottled) =>
      new NativePeer(addon, { config: { iceServers }, role: "offer", isUnthrottled }, events),
  });
}
