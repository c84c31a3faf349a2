import { FormatError } from "./format-error.ts";
import { type FormatLimits, limit, MAX_NAME_LENGTH } from "./limits.ts";
import { lineAt, readText } from "./text.ts";

/** Parses JSON in any encoding that `readText` takes, within `maxJsonDepth`. */
export function readJson(bytes: Uint8Array, limits?: Partial<FormatLimits>): unknown {
  const text = readText(bytes, limits);
  const closed = checkNesting(text, limit(limits, "maxJsonDepth"));
  try {
    return JSON.parse(text);
  } catch (error) {
    const cause = (error as Error).message;
    const position = Number(/ at position (\d+)/.exec(cause)?.[1] ?? NaN);
    const end = text.trimEnd().length;
    if (end === 0 || (!closed && (position >= end || cause.includes("end of")))) {
      throw new FormatError("TRUNCATED", "the JSON ends too early. Save it again.");
    }
    const where = position >= 0 ? ` on line ${lineAt(text, position)}` : "";
    const what = cause.replace(/( in JSON)? at position.*| is not valid JSON$/, "");
    throw new FormatError(
      "INVALID_JSON",
      `the JSON is not valid${where}: ${what.replace(/\s+/g, " ")}. Correct it, or export it again.`,
    );
  }
}

/** Runs before the parser takes memory. Returns whether every bracket was closed. */
function checkNesting(text: string, maxDepth: number): boolean {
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
    } else if ((character === "[" || character === "{") && ++depth > maxDepth) {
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
