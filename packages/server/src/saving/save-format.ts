// A save is lines of text: a checksum, the room, its entities in batches, and the time. The manual's
// page on saving describes each part, and what is released there must stay readable.
import { createHash } from "node:crypto";
import { RaskError } from "@rask/connection";
import type { Failure, Fields } from "@rask/replication/internal-server";
import type { SavedOwnState } from "../rooms/own-state.ts";
import type { Life } from "../rooms/room-saver.ts";
import type { SettingValues } from "../rooms/room-settings.ts";
import type { Reservation } from "../rooms/tickets.ts";
import { fromPlain } from "./plain-values.ts";
import type { SavedEntity, SavedRoom, SavedSeat } from "./save.ts";

export const VERSION = 1;
export const BATCH_ROWS = 500;
const MAGIC = "rask-save";

/** An event, or with an `id` a request or its answer. One with neither name nor failure is lost. */
export interface NamedEvent {
  readonly name?: string;
  readonly id?: number | undefined;
  readonly fields?: Fields;
  readonly failure?: Failure;
}

/** What was under way between a seat and its client. */
export interface Traffic {
  readonly life: string;
  readonly firstFragment: number;
  readonly events: readonly (NamedEvent & { readonly fragments: number })[];
  readonly received: number;
  readonly unheard: readonly NamedEvent[];
  readonly nextRequest: number;
  readonly appliedInput: number;
  readonly inputs: readonly { number: number; viewTick: number; fields: Fields }[];
}

export interface WholeSeat extends SavedSeat {
  readonly plain: boolean;
  readonly address: string;
  readonly hashes: readonly [string, string?];
  readonly properties?: Fields;
  readonly own?: SavedOwnState;
  /** Only in a save that is `stopped`. */
  readonly traffic?: Traffic;
}

export interface WholeSave extends SavedRoom {
  readonly life: Life;
  readonly settings: SettingValues;
  readonly options: unknown;
  readonly nextId: number;
  readonly departed: readonly [word: number, bits: number][];
  readonly stateProperties?: Fields;
  readonly seats: readonly WholeSeat[];
  readonly tickets: readonly Reservation[];
}

/** Each row has an id, an owner or null, a value for each name, and perhaps an object with the rest. */
export interface Batch {
  readonly type: string;
  readonly names: readonly string[];
  readonly rows: unknown[][];
}

export interface BatchCopy {
  readonly size: number;
  toJSON(): Batch;
}

/** A room at one moment, as plain JSON that shares nothing with it. */
export interface Snapshot {
  readonly room: object;
  readonly batches: readonly BatchCopy[];
  readonly tick: number;
}

export interface EncodedSave {
  readonly bytes: Uint8Array;
  /** Of all but the time, so it is the same for a room that has not changed. */
  readonly digest: string;
}

/** `pause` comes between batches, so that a large room holds up no tick. */
export async function encodeSave(
  { room, batches, tick }: Snapshot,
  pause: () => Promise<void>,
): Promise<EncodedSave> {
  const hash = createHash("sha256");
  const lines: Buffer[] = [];
  const add = (json: object): void => {
    lines.push(Buffer.from(`${JSON.stringify(json)}\n`));
    hash.update(lines.at(-1)!);
  };
  add(room);
  let rows = 0;
  for (const batch of batches) {
    if ((rows += batch.size) >= BATCH_ROWS) {
      rows = 0;
      await pause();
    }
    add(batch);
  }
  const digest = hash.copy().digest("hex");
  add({ tick, savedAt: new Date() });
  const head = Buffer.from(`${MAGIC} ${VERSION} ${hash.digest("hex")}\n`);
  return { bytes: Buffer.concat([head, ...lines]), digest };
}

export function decodeSave(bytes: Uint8Array): WholeSave {
  // An editor or git may have changed the ends of its lines, which JSON does not hold.
  const [head = "", ...lines] = new TextDecoder().decode(bytes).trimEnd().split(/\r?\n/);
  const [magic, version, checksum] = head.split(" ");
  if (magic !== MAGIC) throw new RaskError("BAD_SAVE", "That is no save of a room.");
  if (Number(version) > VERSION) {
    throw new RaskError(
      "BAD_SAVE",
      `The save is of version ${Number(version)}. Upgrade Rask to read it.`,
    );
  }
  const body = `${lines.join("\n")}\n`;
  if (version !== `${VERSION}` || createHash("sha256").update(body).digest("hex") !== checksum) {
    throw new RaskError("BAD_SAVE", "The save is damaged: it does not match its checksum.");
  }
  try {
    const [room, ...batches] = lines.map((line) => fromPlain(JSON.parse(line)));
    const { tick, savedAt } = batches.pop() as { tick: number; savedAt: string };
    const entities = (batches as Batch[]).flatMap(entitiesOf).sort((a, b) => a.id - b.id);
    return { ...(room as WholeSave), version: VERSION, tick, savedAt: new Date(savedAt), entities };
  } catch (cause) {
    throw new RaskError("BAD_SAVE", "The save is malformed.", { cause });
  }
}

/** Reads a save, as `rask inspect` does. It throws `BAD_SAVE`. */
export function readSave(bytes: Uint8Array): SavedRoom {
  const { name, kind, version, status, tick, savedAt, state, data, entities, ...rest } =
    decodeSave(bytes);
  const seats = rest.seats.map(({ id, spectator, user, params, groups }) => ({
    id,
    spectator,
    user,
    params,
    groups,
  }));
  return { name, kind, version, status, tick, savedAt, state, data, entities, seats };
}

function entitiesOf({ type, names, rows }: Batch): SavedEntity[] {
  return rows.map(([id, owner, ...values]) => ({
    type,
    id: id as number,
    owner: (owner as number | null) ?? undefined,
    group: undefined,
    priority: 1,
    fields: Object.fromEntries(names.map((name, at) => [name, values[at]])),
    properties: {},
    ...(values[names.length] as object | undefined),
  }));
}
