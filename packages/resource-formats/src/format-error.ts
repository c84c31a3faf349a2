export type FormatErrorCode =
  | "WRONG_FORMAT"
  | "TRUNCATED"
  | "TRAILING_BYTES"
  | "BAD_CHECKSUM"
  | "INVALID_PNG"
  | "INVALID_TEXT"
  | "INVALID_JSON"
  | "INVALID_ATLAS"
  | "INVALID_SKELETON"
  | "MISSING_REGION"
  | "UNSUPPORTED_VERSION"
  | "RESOURCE_TOO_LARGE"
  | "TEXTURE_TOO_LARGE"
  | "JSON_TOO_DEEP"
  | "INVALID_ARGUMENT";

/** Why bytes were refused. The message is one line, and safe to print whatever the file held. */
export class FormatError extends Error {
  override readonly name = "FormatError";
  readonly code: FormatErrorCode;
  /** With `WRONG_FORMAT`: what the file is instead, if that is a picture or sound for browsers. */
  readonly mediaType?: string;

  constructor(code: FormatErrorCode, message: string, mediaType?: string) {
    super(escapeControls(message));
    this.code = code;
    this.mediaType = mediaType;
  }
}

/** Spells as `\uXXXX` whatever could steer a terminal, break a line or reorder the text. */
export function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A piece of a file, short enough for a message. */
export function quote(text: string): string {
  return `"${text.length > 80 ? `${text.slice(0, 80)}…` : text}"`;
}
