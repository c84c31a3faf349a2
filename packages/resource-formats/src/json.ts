import { FormatError } from "./format-error.ts";
import { DEFAULT_FORMAT_LIMITS, type FormatLimits, limit, MAX_NAME_LENGTH } from "./limits.ts";
import { lineAt, readText } from "./text.ts";

/** A parsed `{}` takes some thirty times its bytes, so a file's size alone does not bound memory. */
const BYTES_PER_CONTAINER = 16;

/** Parses JSON in any encoding that `readText` takes, within `maxJsonDepth`. */
export function readJson(bytes: Uint8Array, limits?: Partial<FormatLimits>): unknown {
  const text = readText(bytes, limits);
  const closed = checkStructure(text, limits);
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message;
    const position = positionIn(text, cause);
    const end = text.trimEnd().length;
    if (end === 0 || (!closed && (position >= end || cause.includes("end of")))) {
      throw new FormatError("TRUNCATED", "the JSON ends too early. Save it again.");
    }
    const where = position >= 0 ? ` on line ${lineAt(text, position)}` : "";
    const what = cause.replace(/( in JSON)? at position.*|, (\.{3})?".* is not valid JSON$/s, "");
    throw new FormatError(
      "INVALID_JSON",
      `the JSON is not valid${where}: ${what.replace(/\s+/g, " ")}. Correct it, or export it again.`,
    );
  }
}

/** V8 gives either a position, or the unexpected token with up to ten characters on each side. */
function positionIn(text: string, cause: string): number {
  const quoted = /^Unexpected token '(.)', (\.{3})?"(.*)"(\.{3})? is not/s.exec(cause);
  if (!quoted) return Number(/ at position (\d+)/.exec(cause)?.[1] ?? NaN);
  const [, token, cutBefore, around] = quoted;
  return cutBefore ? text.indexOf(around!) + 10 : around!.indexOf(token!);
}

/** Runs before the parser takes memory. Returns whether every bracket was closed. */
function checkStructure(text: string, limits: Partial<FormatLimits> | undefined): boolean {
  const maxDepth = limit(limits, "maxJsonDepth");
  const maxBytes = Math.max(
    limit(limits, "maxResourceBytes"),
    DEFAULT_FORMAT_LIMITS.maxResourceBytes,
  );
  const maxContainers = Math.floor(maxBytes / BYTES_PER_CONTAINER);
  let containers = 0;
  let depth = 0;
  let stringLength = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      const start = ++at;
      while (at < text.length && text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      stringLength = at - start;
    } else if (character === "]" || character === "}") {
      depth--;
    } else if (character === "[" || character === "{") {
      if (++containers > maxContainers) {
        throw new FormatError(
          "RESOURCE_TOO_LARGE",
          `the JSON has over ${maxContainers} arrays and objects. Split it, or raise maxResourceBytes.`,
        );
      }
      if (++depth <= maxDepth) continue;
      throw new FormatError(
        "JSON_TOO_DEEP",
        `the JSON on line ${lineAt(text, at)} nests deeper than maxJsonDepth (${maxDepth}). ` +
          "Flatten it, or raise the limit.",
      );
    } else if (character === ":" && stringLength > MAX_NAME_LENGTH) {
      throw new FormatError(
        "INVALID_JSON",
        `a key on line ${lineAt(text, at)} has over ${MAX_NAME_LENGTH} characters. Shorten it.`,
      );
    }
  }
  return depth <= 0;
}
