// What `rask dev` and the process of each version of the rules tell each other.
import type { ServeFlags } from "../serve/flags.ts";
import type { Opened, Ports } from "../serve/side-ports.ts";

/** By room. */
export type Saves = Map<string, Uint8Array>;

export interface Arguments {
  readonly folder: string | undefined;
  readonly flags: ServeFlags;
}

export type Order =
  /** Imports the rules and the resources, while the version before still plays. */
  | ({ readonly type: "load" } & Arguments)
  | { readonly type: "open"; readonly saves: Saves; readonly ports: Ports | undefined }
  /** It comes with its socket. */
  | { readonly type: "connection" }
  | { readonly type: "handOver" }
  | { readonly type: "stop" };

export interface Failure {
  readonly type: "failed";
  readonly message: string;
  /** Only a save mends `rules`. A module is `missing`, and a `port` may be held by the version before. */
  readonly cause: "rules" | "missing" | "port" | "other";
}

export type Answer = { readonly type: "loaded" } | ({ readonly type: "opened" } & Opened) | Failure;

export type News =
  | Answer
  | { readonly type: "imported"; readonly file: string }
  | { readonly type: "saved"; readonly room: string; readonly save: Uint8Array | undefined };
