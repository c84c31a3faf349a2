/** What one end has measured of its connection. The counts go on across a resume. */
export interface LinkStats {
  /** Smoothed, without the time that the peer held its answer. 0 until measured. */
  roundTripMs: number;
  /** The mean deviation of the round trip. */
  jitterMs: number;
  /** The share of this end's recent packets that were lost, from 0 to 1. */
  lossRate: number;
  packetsArrived: number;
  packetsLost: number;
  /** Lost packets that held state or events, which were made up for with the newest values. */
  repairs: number;
  /** Small packets that were sent twice, because the datagram lane was losing some. */
  copies: number;
  /** Of tracked packets, on both lanes. Resources are not counted. */
  bytesSent: number;
  bytesReceived: number;
  /** What this end may send at present. */
  budgetBytesPerSecond: number;
}

export function newLinkStats(): LinkStats {
  return {
    roundTripMs: 0,
    jitterMs: 0,
    lossRate: 0,
    packetsArrived: 0,
    packetsLost: 0,
    repairs: 0,
    copies: 0,
    bytesSent: 0,
    bytesReceived: 0,
    budgetBytesPerSecond: 0,
  };
}
