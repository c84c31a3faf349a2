import { FormatError, quote } from "./format-error.ts";
import { MAX_NAME_LENGTH } from "./limits.ts";

/** A name and the `key: value` lines below it: a page or a region. */
export interface Entry {
  readonly name: string;
  /** The name with the spaces around it. */
  readonly written: string;
  readonly line: number;
  readonly followsBlank: boolean;
  readonly fields: Map<string, { readonly value: string; readonly line: number }>;
}

const KNOWN_KEY =
  /^(size|format|filter|repeat|pma|scale|xy|bounds|rotate|orig|offsets?|index|split|pad)$/;

/** Both grammars are lists of entries. They differ in their keys and in indentation. */
export function* entriesOf(text: string): Generator<Entry> {
  const lineEnd = /\r\n?|\n|$/g;
  let entry: Entry | undefined;
  let followsBlank = true;

  for (let at = 0, line = 1; at < text.length; line++) {
    lineEnd.lastIndex = at;
    lineEnd.test(text);
    const written = text.slice(at, lineEnd.lastIndex);
    const content = written.trim();
    at = lineEnd.lastIndex;
    if (content === "") {
      followsBlank = true;
      continue;
    }
    if (content.length > MAX_NAME_LENGTH) {
      throw invalidAtlas(line, `it has over ${MAX_NAME_LENGTH} characters`);
    }

    const colon = content.indexOf(":");
    const key = content.slice(0, Math.max(colon, 0)).trimEnd();
    const value = content.slice(colon + 1).trimStart();
    if (KNOWN_KEY.test(key)) {
      if (entry?.fields.has(key))
        throw invalidAtlas(line, `${quote(entry.name)} has "${key}" twice`);
      entry?.fields.set(key, { value, line });
    } else if (colon < 0 || (!/^[-\d\s,.]+$/.test(value) && startsRegion(text, at))) {
      if (entry) yield entry;
      entry = {
        name: content,
        written: written.length > MAX_NAME_LENGTH ? content : written.replace(/\r?\n$|\r$/, ""),
        line,
        followsBlank,
        fields: new Map(),
      };
    }
    followsBlank &&= !entry;
  }
  if (entry) yield entry;
}

/** Tells a name with a colon, such as "ui:button", from a key that a tool added. */
function startsRegion(text: string, at: number): boolean {
  const pattern = /\s*(xy|bounds|rotate|index)\s*:/y;
  pattern.lastIndex = at;
  return pattern.test(text);
}

export function invalidAtlas(line: number, cause: string): FormatError {
  return new FormatError("INVALID_ATLAS", `line ${line}: ${cause}. Export the atlas again.`);
}
