import type { EntityRecord } from "./entity-record.ts";

/**
 * The names of the properties that game code has put on a world's entities for its own use. A spread
 * entity carries them to `spawn`, which must tell them from misspelt fields.
 */
export class GameProperties {
  readonly #names: Set<string> = new Set();

  /** For an entity that is despawned, and may yet be spread. */
  note({ handle, shape }: EntityRecord): void {
    const names = Object.keys(handle);
    // The handle has all fields but the count of teleports.
    if (names.length < shape.fields.length) return;
    for (const name of names) if (shape.indexOf(name) < 0) this.#names.add(name);
  }

  has(name: string, living: Iterable<EntityRecord>): boolean {
    if (!this.#names.has(name)) for (const record of living) this.note(record);
    return this.#names.has(name);
  }
}
