import { RaskError } from "@rask/connection";
import { readText } from "@rask/resource-formats";
import { splitCharacter } from "./character-layout.ts";
import type { Downloads } from "./downloads.ts";
import { mediaTypeOf } from "./media-type.ts";
import { notOffered } from "./not-offered.ts";
import { isUrl, namesFor } from "./paths.ts";
import { ANIMATION, type Bytes, CHARACTER, type Resource } from "./resource.ts";

const ANIMATION_HEADER_BYTES = 8;

/** Loaded resources as the files that they were, in the forms that pages and engines take. */
export class Files {
  readonly #downloads: Downloads;
  readonly #urls: Map<number, string> = new Map();

  constructor(downloads: Downloads) {
    this.#downloads = downloads;
  }

  url(path: string): string {
    if (isUrl(path)) return path;
    const resource = this.#find(path);
    const { id, name } = resource;
    if (!this.#urls.has(id)) {
      const { manifest } = this.#downloads;
      const type = manifest.mediaTypes.get(manifest.byId.get(id)!) ?? mediaTypeOf(name);
      this.#urls.set(id, URL.createObjectURL(new Blob([bytesOf(resource)], { type })));
    }
    return this.#urls.get(id)!;
  }

  text(path: string): string {
    return this.#read(path, "text", (text) => text);
  }

  json(path: string): unknown {
    return this.#read(path, "JSON", JSON.parse);
  }

  /** A blob lives for as long as its URL does. */
  revoke(id: number): void {
    if (this.#urls.has(id)) URL.revokeObjectURL(this.#urls.get(id)!);
    this.#urls.delete(id);
  }

  revokeAll(): void {
    for (const id of this.#urls.keys()) this.revoke(id);
  }

  #read<Result>(path: string, what: string, parse: (text: string) => Result): Result {
    const resource = this.#find(path);
    try {
      return parse(readText(bytesOf(resource), { maxResourceBytes: Infinity }));
    } catch (cause) {
      const message = `"${resource.name}" cannot be read as ${what}: ${(cause as Error).message}`;
      throw new RaskError("RESOURCE_UNREADABLE", message, { cause });
    }
  }

  #find(path: string): Resource {
    const downloads = this.#downloads;
    const names = namesFor(`${path}`);
    for (const name of names) {
      const resource = downloads.resources.named(name);
      if (resource) return resource;
      const info = downloads.manifest.named(name);
      if (info) throw downloads.whyNotLoaded(info);
    }
    if (downloads.isListed) throw notOffered(names[0]!, downloads.manifest);
    const message = `"${path}" has not arrived yet. Await client.loaded() first.`;
    throw new RaskError("RESOURCE_NOT_LOADED", message);
  }
}

/** Two types wrap the JSON file that they are named after. */
function bytesOf({ type, data }: Resource): Bytes {
  if (type === ANIMATION) return data.subarray(ANIMATION_HEADER_BYTES);
  return (type === CHARACTER && splitCharacter(data)?.[2]) || data;
}
