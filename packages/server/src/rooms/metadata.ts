import { RaskError, type RoomMetadata } from "@rask/connection";

/** Metadata goes into every listing, and a client's `match` can become it. */
const MAX_METADATA_BYTES = 1024;
const RULE = `a flat object of text, numbers and booleans, at most ${MAX_METADATA_BYTES} bytes as JSON`;

/** Returns a frozen copy. */
export function checkMetadata(
  value: unknown,
  code: "BAD_CALL" | "BAD_MESSAGE" = "BAD_CALL",
): RoomMetadata {
  const isSimple = (item: unknown): boolean =>
    typeof item === "string" || typeof item === "boolean" || Number.isFinite(item);
  if (typeof value === "object" && value && !Array.isArray(value)) {
    const isFlat = Object.values(value).every(isSimple);
    if (isFlat && Buffer.byteLength(JSON.stringify(value)) <= MAX_METADATA_BYTES) {
      return Object.freeze({ ...value });
    }
  }
  throw new RaskError(code, `Metadata must be ${RULE}.`);
}

/** A client's `match`, which is undefined if it gave none. */
export function parseMatch(json: string): RoomMetadata | undefined {
  if (json === "") return undefined;
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // Refused below, like any other value that is no metadata.
  }
  return checkMetadata(value, "BAD_MESSAGE");
}

export function matches(metadata: RoomMetadata, match: RoomMetadata = {}): boolean {
  return Object.entries(match).every(([key, value]) => metadata[key] === value);
}
