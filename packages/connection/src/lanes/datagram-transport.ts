/** Makes datagram lanes. It has the same shape at both ends, and whoever made it closes it. */
export interface DatagramTransport {
  /** Called for each attempt at a lane, if both ends have a transport. */
  open(host: LaneHost): Lane;
  close?(): void;
}

/** What a lane tells its connection. */
export interface LaneHost {
  /** The host adapts its own rate to the path, so the lane needs no congestion control. */
  readonly controlsCongestion?: boolean;
  /** Passes text to the other end's `lane.signal`, in order, over the WebSocket. */
  signal(text: string): void;
  /** The lane can send from now on. */
  ready(): void;
  /** A packet arrived. Its bytes need only be valid during the call. */
  receive(packet: Uint8Array): void;
  closed(): void;
}

/** One attempt at a path that drops packets instead of queueing them. An exception closes it. */
export interface Lane {
  signal(text: string): void;
  /** The packet's bytes are valid only during the call. */
  send(packet: Uint8Array): void;
  /** Whether it would drop a packet now. Its host then waits, and does not blame the path. */
  isFull?(): boolean;
  close(): void;
}
