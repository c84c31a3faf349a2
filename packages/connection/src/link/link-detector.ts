import type { Detector, LossDetectorOptions, LossHandler } from "@rask/loss-detector";

/** All that a connection calls of a loss detector. Each connection has one, for the peer with id 0. */
export type LinkDetector<Data> = Pick<
  Detector<Data>,
  | "headerBytes"
  | "addPeer"
  | "removePeer"
  | "update"
  | "addHeaderForPeerId"
  | "enqueueData"
  | "readHeaderOfPeerId"
  | "executeLostPackets"
  | "nextTimeoutMs"
  | "needsAck"
  | "resetRoundTrip"
>;

export type CreateLinkDetector = <Data>(
  handler: LossHandler<Data>,
  options: LossDetectorOptions,
) => LinkDetector<Data>;

/** Makes a whole detector, which is more than a connection needs. */
export type CreateLossDetector = <Data>(
  handler: LossHandler<Data>,
  options: LossDetectorOptions,
) => Detector<Data>;
