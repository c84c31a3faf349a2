export type { Detector, LossHandler, LossDetectorOptions, PeerStats } from "./detector.ts";
export { LossDetectorError, type LossDetectorErrorCode } from "./error.ts";
export { LossDetector } from "./loss-detector.ts";
export { SinglePeer, type SinglePeerOptions } from "./single-peer.ts";
