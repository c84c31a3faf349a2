import type { DataChannel, IceServer, PeerConnection, RtcConfig } from "node-datachannel";
import type { Addon } from "./addon.ts";
import type { IceEndpoint } from "./ice-servers.ts";
import { CHANNEL, type Peer, type PeerEvents } from "./peer.ts";
import { MAX_MESSAGE_BYTES } from "./signals.ts";

/**
 * SCTP takes every loss for congestion, and then holds packets back for hundreds of milliseconds.
 * Its window never falls below one MTU, so an MTU as large as its buffer switches that off, and each
 * message still leaves as a datagram of its own. The addon makes the buffer as large as the largest
 * message. A buffer beyond the MTU would fill in an outage, and then leave as oversized datagrams.
 */
const UNTHROTTLED = { maxMessageSize: 60_000, mtu: 64_000 };

export interface NativeOptions {
  readonly config: RtcConfig;
  readonly role: "offer" | "answer";
  /** Without SCTP's congestion control. It then splits no message either. */
  readonly isUnthrottled: boolean;
  readonly onClose?: () => void;
}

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
  /** The last packet found SCTP's buffer full, and may still wait in the addon. */
  #wasQueued: boolean = false;

  constructor(addon: Addon, options: NativeOptions, events: PeerEvents) {
    const { config, role, isUnthrottled, onClose } = options;
    const sizes = isUnthrottled ? UNTHROTTLED : { maxMessageSize: MAX_MESSAGE_BYTES };
    const connection = new addon.PeerConnection("rask", { ...config, ...sizes });
    this.#connection = connection;
    this.#events = events;
    this.#onClose = onClose;
    connection.onStateChange((state) => {
      if (state === "disconnected" || state === "failed" || state === "closed") this.#end();
    });
    connection.onLocalDescription((sdp) => events.description(sdp));
    // Node looks at every callback of every lane whenever a packet wakes it, so none is idle.
    if (config.iceServers.length > 0) {
      connection.onLocalCandidate((candidate) => {
        if (candidate.includes(" typ srflx")) events.reflexiveCandidate(candidate);
      });
    }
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
    if (!this.isFull()) this.#wasQueued = !this.#channel!.sendMessageBinary(packet);
  }

  isFull(): boolean {
    return (this.#wasQueued &&= this.#channel!.bufferedAmount() > 0);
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
