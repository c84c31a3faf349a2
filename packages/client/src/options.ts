import type {
  Clock,
  CreateLinkDetector,
  DatagramTransport,
  RaskError,
  RoomMetadata,
} from "@rask/connection";
import type { Codec } from "@rask/protocol-codec";
import type { EntityName, Frozen, Game, ParamsOf } from "@rask/replication";
import type { ResourceCache } from "./resources/resource.ts";

/** The part of the standard WebSocket that the client uses. */
export interface WebSocketLike {
  binaryType: string;
  onopen: ((event: never) => void) | null;
  onmessage: ((event: never) => void) | null;
  onerror: ((event: never) => void) | null;
  onclose: ((event: never) => void) | null;
  send(bytes: Uint8Array): void;
  close(code?: number, reason?: string): void;
}

export type WebSocketClass = new (url: string, protocols: string[]) => WebSocketLike;

export interface ListRoomsOptions {
  /** For the server's `authenticate`. It is never put in a URL. */
  token?: string;
  /** Only rooms whose metadata has all these values. */
  match?: RoomMetadata;
  /** Only rooms of this one of the server's `kinds`. */
  kind?: string;
  /** Gives up, with `ABORTED`. It also closes a client that has connected, and ends a watch. */
  signal?: AbortSignal;
  /** How long a server has to answer. Default 10 s. */
  timeoutMs?: number;
  codec?: Codec;
  WebSocket?: WebSocketClass;
  clock?: Clock;
}

export interface WatchRoomsOptions extends ListRoomsOptions {
  /** The watch has ended for good, as with `UNAUTHORIZED`. Default: the console. */
  onError?(error: RaskError): unknown;
}

export interface ConnectOptions<G extends Game = Game> extends ListRoomsOptions {
  /** The result of `defineGame`. The server must have the same, unless it admits outdated clients. */
  game?: G;
  /** Without it: the room that the URL's path names, or else any free seat. */
  room?: string;
  /** With false, the join opens no room, and fails with `ROOM_NOT_FOUND` instead. */
  create?: boolean;
  /** From the server's `reserve`. It names its room, and takes the place of `token`. */
  ticket?: string;
  /** Sees the room without taking a player's seat, and can send nothing. */
  spectator?: boolean;
  /** By type, how long an entity of `client.drawn` goes on straight while news is late. Default 0. */
  extrapolateMs?: { readonly [Name in EntityName<G>]?: number };
  params?: Partial<Frozen<ParamsOf<G>>>;
  /** An earlier client's `resumeToken`, to take its seat after a reload. */
  resumeToken?: string;
  /** Whether to resume by itself when the connection drops. Default true. */
  reconnect?: boolean;
  /** The resources to load at once, by name or by a glob such as `menu/**`. Default: all. */
  load?: readonly string[];
  /** Default: IndexedDB where there is one. False keeps nothing. */
  cache?: ResourceCache | false;
  /** Default 64 MiB. */
  maxResourceBytes?: number;
  /** `plain` speaks only opcodes 10, 11 and 128, for servers that know no others. */
  protocol?: "native" | "plain";
  /** The client does not close it. */
  datagrams?: DatagramTransport;
  createLossDetector?: CreateLinkDetector;
}

export interface RequestOptions {
  /** Default 30 s. Like `signal`, it ends the waiting, and not the server's work. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

export const LIST_ROOMS_OPTIONS: Record<keyof ListRoomsOptions, true> = {
  token: true,
  match: true,
  kind: true,
  signal: true,
  timeoutMs: true,
  codec: true,
  WebSocket: true,
  clock: true,
};

export const CONNECT_OPTIONS: Record<keyof ConnectOptions, true> = {
  ...LIST_ROOMS_OPTIONS,
  game: true,
  room: true,
  create: true,
  ticket: true,
  spectator: true,
  extrapolateMs: true,
  params: true,
  resumeToken: true,
  reconnect: true,
  load: true,
  cache: true,
  maxResourceBytes: true,
  protocol: true,
  datagrams: true,
  createLossDetector: true,
};
