import { networkInterfaces } from "node:os";
import { loadAddon } from "./addon.ts";
import { hostToBind, isPort, localAddresses, readHost, readPublicAddress } from "./addresses.ts";
import { type IceServer, readIceServers } from "./ice-servers.ts";
import { nativeIceServers, NativePeer } from "./native-peer.ts";
import { SharedPort } from "./shared-port.ts";
import { WebrtcError } from "./webrtc-error.ts";
import { createTransport, MAX_CANDIDATES, type WebrtcTransport } from "./webrtc-lane.ts";

export type { IceServer } from "./ice-servers.ts";
export { WebrtcError, type WebrtcErrorCode } from "./webrtc-error.ts";

export interface WebrtcServerOptions {
  /** The UDP port that all clients share. 0, the default, takes a free one. */
  port?: number;
  /** The IP address to bind. By default every interface, or `publicAddress` if this machine has it. */
  host?: string;
  /** What clients are told in place of this machine's addresses: `IP`, `IP:PORT` or `[IP]:PORT`. */
  publicAddress?: string | readonly string[];
  /** STUN servers to ask for this machine's outside address. None by default. */
  iceServers?: readonly IceServer[];
}

export interface WebrtcServerTransport extends WebrtcTransport {
  /** The UDP port that is bound. */
  readonly port: number;
}

/** The server's datagram transport. It binds its port at once and holds it until `close()`. */
export function webrtc(options: WebrtcServerOptions = {}): WebrtcServerTransport {
  const { port: wantedPort = 0, publicAddress = [] } = options;
  if (!isPort(wantedPort)) {
    throw new WebrtcError("INVALID_OPTION", "port must be a whole number from 0 to 65535.");
  }
  const named = [publicAddress].flat().map(readPublicAddress);
  const host = hostToBind(readHost(options.host), wantedPort, named, networkInterfaces);
  const endpoints = readIceServers(options.iceServers);
  if (endpoints.some(({ scheme }) => scheme !== "stun")) {
    throw new WebrtcError(
      "INVALID_OPTION",
      "iceServers: a shared port cannot use TURN. Give TURN servers to the client.",
    );
  }

  const addon = loadAddon();
  const shared = new SharedPort(wantedPort, host);
  const port = shared.number;
  const config = {
    iceServers: nativeIceServers(endpoints),
    enableIceUdpMux: true,
    portRangeBegin: port,
    portRangeEnd: port,
    bindAddress: host,
  };
  const transport = createTransport({
    createPeer(events, isUnthrottled) {
      // An answering peer binds the port only when it accepts the offer.
      const onClose = (): void => shared.removePeer();
      const peer = new NativePeer(
        addon,
        { config, role: "answer", isUnthrottled, onClose },
        events,
      );
      shared.addPeer();
      return peer;
    },
    // Read for each lane, since a laptop changes networks while its server runs. Two places are
    // left for the addresses that STUN finds.
    addresses: () =>
      named.length > 0
        ? named.map((address) => ({ ip: address.ip, port: address.port ?? port }))
        : localAddresses(host, port, networkInterfaces).slice(0, MAX_CANDIDATES - 2),
  });
  return {
    port,
    open: transport.open,
    close() {
      transport.close();
      shared.release();
    },
  };
}
