import type { Client } from "../client.ts";
import { namesFor } from "../resources/paths.ts";

/** What an engine's loader needs of a client. */
export type ResourceSource = Pick<Client, "load" | "resourceUrl" | "resourceJson">;

/** Loads what a loader's path means, if it is not loaded yet, and returns the resource's name. */
export async function loadPath(client: ResourceSource, path: string): Promise<string> {
  let first: unknown;
  const names = namesFor(path);
  // As a name, a query such as "?v=2" would be a glob, and cost a search of the whole manifest.
  if (path.includes("?")) names.push(names.shift()!);
  for (const name of new Set(names)) {
    try {
      return (await client.load(name)).name;
    } catch (error) {
      first ??= error;
    }
  }
  throw first;
}
