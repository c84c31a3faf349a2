import { posix } from "node:path";
import picomatch from "picomatch";
import { refusal, type ResourceError } from "../resource-error.ts";
import { normalName } from "../resource-name.ts";

/** Case is ignored, as on Windows and macOS, where such folders are made. */
const GLOBS = { dot: true, nocase: true, nonegate: true, noextglob: true };

/** The option `ignore`. A pattern also matches the name that it spells, and all below a folder. */
export class IgnoreList {
  readonly #patterns: readonly string[];
  readonly #matches: (name: string) => boolean;

  constructor(patterns: readonly string[]) {
    this.#patterns = patterns.map((pattern) =>
      posix.join("/", normalName(pattern).replaceAll("\\", "/"), "/").slice(1, -1),
    );
    this.#matches = matcherOf(this.#patterns.filter(Boolean));
  }

  has(name: string): boolean {
    return isAtOrBelow(name, (path) => this.#patterns.includes(path) || this.#matches(path));
  }

  /** Patterns in the style of .gitignore, which leave some of these files public against expectation. */
  doubtsAbout(served: readonly string[]): ResourceError[] {
    return this.#patterns.flatMap((pattern) => {
      const matches = /^[^/]*\*[^/]*$/.test(pattern) && matcherOf([pattern]);
      const deeper = matches && served.find((name) => matches(posix.basename(name)));
      const doubt = deeper
        ? `it is served, since "${pattern}" ignores files only at the top. Write "**/${pattern}".`
        : pattern.startsWith("!") && 'a "!" in "ignore" is part of a name, and negates nothing.';
      return doubt ? [refusal(deeper || pattern, "INVALID_ARGUMENT", doubt)] : [];
    });
  }
}

export function isAtOrBelow(name: string, matches: (path: string) => boolean): boolean {
  for (let end = name.length; end > 0; end = name.lastIndexOf("/", end - 1)) {
    if (matches(name.slice(0, end))) return true;
  }
  return false;
}

/** Brackets of the round kind are far more often part of a name than a group. */
function matcherOf(patterns: readonly string[]): (name: string) => boolean {
  const matches = picomatch(
    patterns.map((pattern) => pattern.replace(/[()]/g, "\\$&")),
    GLOBS,
  );
  return (name) => matches(name);
}
