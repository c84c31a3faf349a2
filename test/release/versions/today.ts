import * as client from "@rask/client";
import * as netsim from "@rask/netsim";
import * as server from "@rask/server";
import * as webrtcClient from "@rask/webrtc/client";
import * as webrtcServer from "@rask/webrtc/server";

/** The working tree's code, in the same form as a release's. */
export const today = { client, netsim, server, webrtcClient, webrtcServer };
