// Node 20 has no WebSocket of its own, so this entry brings `ws`.
import { type ClientOptions, WebSocket as Ws } from "ws";
import { connect as connectWith } from "./connect.ts";
import { listRooms as listRoomsWith } from "./lobby/list-rooms.ts";
import { watchRooms as watchRoomsWith } from "./lobby/watch-rooms.ts";
import type { WebSocketClass } from "./options.ts";
import { keepingSeat, type resumeOrConnect as resumeOrConnectWith } from "./resume-or-connect.ts";

export * from "./shared-exports.ts";

const WebSocket = class extends Ws {
  constructor(url: string, protocols: string[]) {
    // By default a dead socket keeps the process alive for 30 s after `close`.
    super(url, protocols, { closeTimeout: 2000, perMessageDeflate: false } as ClientOptions);
  }
} as WebSocketClass;

export const connect: typeof connectWith = (url, options) =>
  connectWith(url, { ...options, WebSocket: options?.WebSocket ?? WebSocket });

export const resumeOrConnect: typeof resumeOrConnectWith = (url, options = {}) =>
  keepingSeat(connect, url, options);

export const listRooms: typeof listRoomsWith = (url, options) =>
  listRoomsWith(url, { ...options, WebSocket: options?.WebSocket ?? WebSocket });

export const watchRooms: typeof watchRoomsWith = (url, options, listener) =>
  watchRoomsWith(url, { ...options, WebSocket: options?.WebSocket ?? WebSocket }, listener);
