// A room's save is FOLDER/ROOM/HOLDER/room.save. To take its lease is to rename HOLDER, so the paths
// of a former holder lead nowhere, however late it wakes. A check before each write could not do that.
import { createHash } from "node:crypto";
import { mkdir, open, readdir, readFile, rename, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { RaskError } from "@rask/connection";
import { checkInteger, checkKeys } from "../limits.ts";
import { FolderHolders } from "./folder-holders.ts";
import { unless } from "./missing.ts";
import type { RoomStore } from "./room-store.ts";

const SAVE = "room.save";
const EXPIRY = "expires";
/** In place of a holder, for a save whose lease has been released. */
const FREE = "free";
const ROOM_FOLDER = /^\w*-[0-9a-f]{32}$/;
const SWEEP_MS = 3_600_000;

/**
 * Saves rooms in a folder, which it makes if need be. A server that has been silent for `leaseMs`
 * (default 10 s) loses its leases, and one whose process has ended on this host loses them at once.
 */
export function folderStore(folder: string, options: { leaseMs?: number } = {}): RoomStore {
  checkKeys("folderStore", options, ["leaseMs"]);
  if (typeof folder !== "string" || !folder) {
    throw new RaskError("BAD_OPTION", "folderStore needs the path of a folder.");
  }
  return new FolderStore(resolve(folder), checkInteger("leaseMs", options.leaseMs ?? 10_000, 100));
}

class FolderStore implements RoomStore {
  readonly #folder: string;
  readonly #holders: FolderHolders;
  #timer: NodeJS.Timeout | undefined;
  #sweeping: Promise<void> | undefined;

  constructor(folder: string, leaseMs: number) {
    this.#folder = folder;
    this.#holders = new FolderHolders(join(folder, "rask-servers"), leaseMs);
  }

  async open(): Promise<void> {
    await this.#holders.open().catch((cause: NodeJS.ErrnoException) => {
      const message = `Cannot save rooms in ${this.#folder} (${cause.code}).`;
      throw new RaskError("STORE_UNAVAILABLE", message, { cause });
    });
    // What one sweep fails to remove, the next finds again.
    const sweep = (): unknown => (this.#sweeping = this.#sweep().catch(() => {}));
    this.#timer = setInterval(sweep, SWEEP_MS).unref();
    sweep();
  }

  async take(name: string, force: boolean): Promise<Uint8Array | undefined | false> {
    const room = this.#roomFolder(name);
    const holder = await holderOf(room);
    if (holder === undefined) return undefined;
    const own = join(room, this.#holders.id);
    if (holder !== this.#holders.id) {
      if (!force && (await this.#holders.isAlive(holder))) return false;
      if (!(await moved(join(room, holder), own))) return false;
    }
    const isOver = await hasExpired(own);
    const save = isOver ? undefined : await readFile(join(own, SAVE)).catch(unless("ENOENT"));
    if (!save) await removeRoom(own);
    return save;
  }

  async write(name: string, save: Uint8Array, keepMs: number): Promise<boolean> {
    const own = join(this.#roomFolder(name), this.#holders.id);
    const write = (): Promise<boolean | undefined> =>
      writeSave(own, save, keepMs).then(() => true, unless("ENOENT"));
    return (await write()) ?? ((await this.#makeRoom(dirname(own))) && !!(await write()));
  }

  async release(name: string): Promise<void> {
    const room = this.#roomFolder(name);
    await moved(join(room, this.#holders.id), join(room, FREE));
  }

  remove(name: string): Promise<void> {
    return removeRoom(join(this.#roomFolder(name), this.#holders.id));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#sweeping;
    await this.#holders.close();
  }

  /** The hash tells apart names that a file system would not. The start is for people. */
  #roomFolder(name: string): string {
    const hash = createHash("sha256").update(name).digest("hex").slice(0, 32);
    return join(this.#folder, `${name.replace(/\W/g, "_").slice(0, 24)}-${hash}`);
  }

  /** False if it exists. It appears with its holder in it, so that it never has two. */
  async #makeRoom(room: string): Promise<boolean> {
    const draft = `${room}.${this.#holders.id}`;
    await mkdir(join(draft, this.#holders.id), { recursive: true, mode: 0o700 });
    await rmdir(room).catch(unless("ENOENT", "ENOTEMPTY", "EEXIST"));
    const isMade = await rename(draft, room).then(
      () => true,
      unless("ENOTEMPTY", "EEXIST", "EPERM"),
    );
    if (isMade) await Promise.all([flushFolder(room), flushFolder(this.#folder)]);
    else await rm(draft, { recursive: true });
    return !!isMade;
  }

  async #sweep(): Promise<void> {
    const holders = this.#holders;
    for (const entry of await readdir(this.#folder)) {
      const [name, drafter] = entry.split(".");
      const room = join(this.#folder, entry);
      const holder = ROOM_FOLDER.test(name!) && (drafter ?? (await holderOf(room)));
      if (!holder || (await holders.isAlive(holder))) continue;
      if (drafter) await rm(room, { recursive: true, force: true });
      else if (await hasExpired(join(room, holder))) await removeRoom(join(room, holder));
    }
    await holders.forgetDead();
  }
}

/** Other programs leave files such as .DS_Store. */
async function holderOf(room: string): Promise<string | undefined> {
  const entries = await readdir(room, { withFileTypes: true }).catch(unless("ENOENT"));
  return entries?.find((entry) => entry.isDirectory())?.name;
}

async function moved(from: string, to: string): Promise<boolean> {
  return !!(await rename(from, to).then(() => true, unless("ENOENT")));
}

async function hasExpired(holder: string): Promise<boolean> {
  const expiry = await readFile(join(holder, EXPIRY), "utf8").catch(unless("ENOENT"));
  return Date.parse(expiry ?? "") < Date.now();
}

/** In this order, a kill between two steps leaves no expiry on a save that is to be kept. */
async function writeSave(holder: string, save: Uint8Array, keepMs: number): Promise<void> {
  const draft = join(holder, `${SAVE}.part`);
  const file = await open(draft, "w", 0o600);
  await file
    .writeFile(save)
    .then(() => file.sync())
    .finally(() => file.close());
  await rm(join(holder, EXPIRY), { force: true });
  await rename(draft, join(holder, SAVE));
  await flushFolder(holder);
  if (keepMs === Infinity) return;
  await writeFile(join(holder, EXPIRY), new Date(Date.now() + keepMs).toISOString());
}

/** A rename is safe from a power cut only once its folder is flushed. Windows has no such call. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform === "win32") return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

/** It leaves its room's folder in one step, which fails if the lease has been taken. */
async function removeRoom(holder: string): Promise<void> {
  const room = dirname(holder);
  const bin = `${room}.gone-${Math.random().toString(36).slice(2)}`;
  if (!(await moved(holder, bin))) return;
  await rm(bin, { recursive: true, force: true });
  await rmdir(room).catch(unless("ENOENT", "ENOTEMPTY", "EEXIST"));
}
