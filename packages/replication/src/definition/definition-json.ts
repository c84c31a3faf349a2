import type { Game } from "./game.ts";

/** What a client adapts to. A set that is undefined counts in the fingerprint, so it goes as null. */
export function definitionJson(game: Game): string {
  return JSON.stringify(game, function (this: unknown, _, part: unknown) {
    return this === game ? part : (part ?? null);
  });
}
