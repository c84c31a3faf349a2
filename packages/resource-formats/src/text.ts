import { hasMark } from "./bytes.ts";
import { FormatError } from "./format-error.ts";
import { checkInput, type FormatLimits } from "./limits.ts";

// Every runtime has it, but only the DOM's and Node's type libraries say so.
declare const TextDecoder: new (
  encoding: string,
  options?: { fatal: boolean },
) => { decode(bytes: Uint8Array): string };

/** Decodes UTF-8 or UTF-16, with or without a byte order mark. */
export function readText(bytes: Uint8Array, limits?: Partial<FormatLimits>): string {
  checkInput(bytes, limits);
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder(encoding).decode(bytes);
    throw notText(text, text.indexOf("\ufffd"));
  }
  const zero = text.indexOf("\0");
  if (zero >= 0) throw notText(text, zero);
  return text;
}

function encodingOf(bytes: Uint8Array): string {
  if (hasMark(bytes, 0, "\xff\xfe")) return "utf-16le";
  if (hasMark(bytes, 0, "\xfe\xff")) return "utf-16be";
  // Text in UTF-8 has no zero byte. In UTF-16, every other byte of its ASCII is one.
  let odd = 0;
  let even = 0;
  for (let i = 0; i + 1 < Math.min(bytes.length, 256); i += 2) {
    if (bytes[i] === 0) even++;
    if (bytes[i + 1] === 0) odd++;
  }
  if (Math.abs(odd - even) <= Math.min(bytes.length, 256) / 8) return "utf-8";
  return odd > even ? "utf-16le" : "utf-16be";
}

/** The number, from 1, of the line that holds `position`. */
export function lineAt(text: string, position: number): number {
  let line = 1;
  for (let i = 0; i < position; i++) {
    const code = text.charCodeAt(i);
    if (code === 10 || (code === 13 && text.charCodeAt(i + 1) !== 10)) line++;
  }
  return line;
}

function notText(text: string, position: number): FormatError {
  return new FormatError(
    "INVALID_TEXT",
    `line ${lineAt(text, position)} is not text in UTF-8 or UTF-16. Save the file as UTF-8.`,
  );
}
