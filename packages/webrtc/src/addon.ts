import { createRequire } from "node:module";
import type * as NodeDatachannel from "node-datachannel";
import { SEND_BUFFER_BYTES } from "./peer.ts";
import { WebrtcError } from "./webrtc-error.ts";

export type Addon = typeof NodeDatachannel;

/** Longer than a tick, so that SCTP's own acknowledgement rides on the next packet. */
const SACK_DELAY_MS = 100;

/** Loads on demand, so that a program can import this package and go on without the addon. */
export function loadAddon(): Addon {
  try {
    const addon = createRequire(import.meta.url)("node-datachannel") as Addon;
    // bufferedAmount() does not count SCTP's own buffer, which by default holds seconds of packets.
    addon.setSctpSettings({ sendBufferSize: SEND_BUFFER_BYTES, delayedSackTime: SACK_DELAY_MS });
    return addon;
  } catch (cause) {
    throw new WebrtcError(
      "ADDON_UNAVAILABLE",
      `The node-datachannel addon cannot load on ${process.platform} ${process.arch}. ` +
        "Install again with optional dependencies, or leave out `datagrams` to use the WebSocket.",
      { cause },
    );
  }
}
