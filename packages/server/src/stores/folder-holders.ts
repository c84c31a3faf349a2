import { createHash, randomBytes } from "node:crypto";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { unless } from "./missing.ts";

const HEARTBEATS_IN_LEASE = 5;

/** The servers that use one folder, and which of them are alive. Each renews a file of its own. */
export class FolderHolders {
  /** Host, process, that process's start, and a random part. */
  readonly id: string;
  readonly #folder: string;
  readonly #leaseMs: number;
  #timer: NodeJS.Timeout | undefined;
  #renewal: Promise<void> | undefined;

  constructor(folder: string, leaseMs: number) {
    const host = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
    const start = Math.round(performance.timeOrigin);
    this.id = [host, process.pid, start, randomBytes(4).toString("hex")].join("-");
    this.#folder = folder;
    this.#leaseMs = leaseMs;
  }

  async open(): Promise<void> {
    await this.#renew();
    // A disk that fails here fails the saves too, which are reported.
    const renew = (): unknown => (this.#renewal = this.#renew().catch(() => {}));
    this.#timer = setInterval(renew, this.#leaseMs / HEARTBEATS_IN_LEASE).unref();
  }

  async isAlive(id: string): Promise<boolean> {
    const [host, pid, start] = id.split("-");
    const [ownHost, ownPid, ownStart] = this.id.split("-");
    // In a container, a restarted server gets the same process id.
    if (host === ownHost && (pid === ownPid ? start !== ownStart : !exists(Number(pid))))
      return false;
    const file = await stat(join(this.#folder, id)).catch(unless("ENOENT"));
    return !!file && Date.now() - file.mtimeMs < this.#leaseMs;
  }

  async forgetDead(): Promise<void> {
    for (const id of await readdir(this.#folder)) {
      if (!(await this.isAlive(id))) await rm(join(this.#folder, id), { force: true });
    }
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#renewal;
    await rm(join(this.#folder, this.id)).catch(unless("ENOENT", "ENOTDIR", "EACCES"));
  }

  async #renew(): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFile(join(this.#folder, this.id), new Date().toISOString());
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
