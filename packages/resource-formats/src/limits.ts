import { FormatError } from "./format-error.ts";

export interface FormatLimits {
  /** The size of one resource. A character's three files count together. */
  readonly maxResourceBytes: number;
  /** A texture's width and its height, in pixels. */
  readonly maxTextureSide: number;
  /** How many arrays and objects may lie inside each other. */
  readonly maxJsonDepth: number;
}

export const DEFAULT_FORMAT_LIMITS: FormatLimits = /* @__PURE__ */ Object.freeze({
  maxResourceBytes: 64 * 1024 * 1024,
  maxTextureSide: 16_384,
  maxJsonDepth: 64,
});

/** V8 hashes very long strings by length alone, so a table of them takes quadratic time. */
export const MAX_NAME_LENGTH = 4096;

export function limit(limits: Partial<FormatLimits> | undefined, name: keyof FormatLimits): number {
  const value = limits?.[name] ?? DEFAULT_FORMAT_LIMITS[name];
  if (typeof value === "number" && value > 0) return value;
  throw new FormatError("INVALID_ARGUMENT", `${name} must be a number above 0, not ${value}.`);
}

export function checkSize(size: number, limits: Partial<FormatLimits> | undefined): void {
  const max = limit(limits, "maxResourceBytes");
  if (size <= max) return;
  throw new FormatError(
    "RESOURCE_TOO_LARGE",
    `${size} bytes are more than maxResourceBytes (${max}). Make it smaller, or raise the limit.`,
  );
}

/** What every reader does first. */
export function checkInput(bytes: Uint8Array, limits: Partial<FormatLimits> | undefined): void {
  if (!ArrayBuffer.isView(bytes) || bytes.BYTES_PER_ELEMENT !== 1) {
    throw new FormatError("INVALID_ARGUMENT", "expected the file's bytes as a Uint8Array.");
  }
  checkSize(bytes.length, limits);
}
