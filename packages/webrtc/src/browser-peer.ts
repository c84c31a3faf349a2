import type { IceEndpoint } from "./ice-servers.ts";
import {
  CHANNEL,
  MAX_UNSPLIT_BYTES,
  type Peer,
  type PeerEvents,
  SEND_BUFFER_BYTES,
} from "./peer.ts";

/** The browser's own WebRTC. It makes the offer. */
export function browserPeer(endpoints: IceEndpoint[], events: PeerEvents): Peer {
  const connection = new RTCPeerConnection({
    iceServers: endpoints.map(({ url, username, credential }) => ({
      urls: url,
      username,
      credential,
    })),
  });
  const channel = connection.createDataChannel("rask", { ...CHANNEL, ordered: false });
  channel.binaryType = "arraybuffer";
  channel.onopen = events.open;
  channel.onclose = events.ended;
  channel.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
    if (typeof data === "string") events.ended();
    else events.packet(new Uint8Array(data));
  };
  connection.ondatachannel = events.ended;
  connection.onconnectionstatechange = () => {
    if (connection.connectionState === "failed") events.ended();
  };
  connection
    .setLocalDescription()
    .then(() => events.description(connection.localDescription!.sdp))
    .catch(events.ended);

  // Here the amount falls only between tasks, so waiting for 0 would pass one packet a tick.
  const fits = (bytes: number): boolean => channel.bufferedAmount + bytes <= SEND_BUFFER_BYTES;

  return {
    accept(sdp) {
      connection.setRemoteDescription({ type: "answer", sdp }).catch(events.ended);
    },
    addCandidate(candidate, sdpMid) {
      // A browser may refuse one address, such as loopback, and still reach another.
      connection.addIceCandidate({ candidate, sdpMid }).catch(() => {});
    },
    send(packet) {
      if (fits(packet.length)) channel.send(packet as Uint8Array<ArrayBuffer>);
    },
    isFull: () => !fits(MAX_UNSPLIT_BYTES),
    close: () => connection.close(),
  };
}
