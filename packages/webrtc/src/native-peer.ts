import type { DataChannel, IceServer, PeerConnection, RtcConfig } from "node-datachannel";
import type { Addon } from "./addon.ts";
import type { IceEndpoint } from "./ice-servers.ts";
import { CHANNEL, type Peer, type PeerEvents } from "./peer.ts";
import { MAX_MESSAGE_BYTES } from "./signals.ts";

/**
 * A peer from node-datachannel. Two of the addon's habits shape it:
 *
 * - It frees a connection or a channel, and lets the process exit, only from within its "closed"
 *   callback. So each gets one, and that callback holds the object until then.
 * - An exception in `setLocalDescription` aborts the process. So descriptions come from automatic
 *   negotiation: making the channel makes an offer, and taking an offer makes an answer.
 */
export class NativePeer implements Peer {
  readonly #connection: PeerConnection;
  readonly #events: PeerEvents;
  readonly #onClose: (() => void) | undefined;
  #channel: DataChannel | undefined;

  constructor(
    addon: Addon,
    config: RtcConfig,
    role: "offer" | "answer",
    events: PeerEvents,
    onClose?: () => void,
  ) {
    const connection = new addon.PeerConnection("rask", {
      ...config,
      maxMessageSize: MAX_MESSAGE_BYTES,
    });
    this.#connection = connection;
    this.#events = events;
    this.#onClose = onClose;
    connection.onStateChange((state) => {
      if (state === "disconnected" || state === "failed" || state === "closed") this.#end();
    });
    connection.onLocalDescription((sdp) => events.description(sdp));
    connection.onLocalCandidate((candidate) => {
      if (candidate.includes(" typ srflx")) events.reflexiveCandidate(candidate);
    });
    // Nobody would read a second channel, so its messages would pile up.
    connection.onDataChannel((extra) => {
      extra.onClosed(() => extra.close());
      extra.close();
      this.#end();
    });
    try {
      if (role === "offer") this.#createChannel();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  accept(sdp: string): void {
    this.#connection.setRemoteDescription(sdp, this.#channel ? "answer" : "offer");
    if (!this.#channel) this.#createChannel();
  }

  addCandidate(candidate: string, mid: string): void {
    this.#connection.addRemoteCandidate(candidate, mid);
  }

  send(packet: Uint8Array): void {
    if (this.#channel!.bufferedAmount() === 0) this.#channel!.sendMessageBinary(packet);
  }

  close(): void {
    this.#channel?.close();
    this.#connection.close();
    this.#onClose?.();
  }

  #createChannel(): void {
    const channel = this.#connection.createDataChannel("rask", { ...CHANNEL, unordered: true });
    this.#channel = channel;
    channel.onClosed(() => this.#end());
    channel.onError(() => this.#end());
    channel.onOpen(() => this.#events.open());
    channel.onMessage((message) => {
      if (message instanceof Uint8Array) this.#events.packet(message);
      else this.#end();
    });
  }

  #end(): void {
    this.#events.ended();
  }
}

export function nativeIceServers(endpoints: IceEndpoint[]): IceServer[] {
  return endpoints.map(({ scheme, hostname, port, tcp, username, credential }) => {
    if (scheme === "stun") return { hostname, port };
    const relayType = scheme === "turns" ? "TurnTls" : tcp ? "TurnTcp" : "TurnUdp";
    return { hostname, port, username, password: credential, relayType };
  });
}
