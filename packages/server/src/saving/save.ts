/* eslint-disable @typescript-eslint/no-explicit-any -- A save has the shape of a game that is gone. */

export interface SavedEntity {
  type: string;
  readonly id: number;
  owner: number | undefined;
  group: string | undefined;
  priority: number;
  fields: Record<string, any>;
  /** What game code has put on it beside its fields. */
  properties: Record<string, any>;
}

export interface SavedSeat {
  readonly id: number;
  readonly spectator: boolean;
  user: any;
  params: Record<string, any>;
  groups: string[];
}

/** A room as it was saved, by the names of the definition that it had then. */
export interface SavedRoom {
  readonly name: string;
  readonly kind: string | undefined;
  /** Of the format. */
  readonly version: number;
  /** `running` if its server went on after this save, so that restoring it is a rollback. */
  readonly status: "running" | "stopped";
  readonly tick: number;
  readonly savedAt: Date;
  state: Record<string, any>;
  data: Record<string, any>;
  /** In order of their ids. */
  entities: SavedEntity[];
  readonly seats: readonly SavedSeat[];
}
