import { hasMark } from "./bytes.ts";
import { FormatError } from "./format-error.ts";

const SIGNATURES: readonly (readonly [offset: number, mark: string, what: string])[] = [
  [0, "\x89PNG\r\n\x1a\n", "a PNG image"],
  [0, "\xff\xd8\xff", "a JPEG image"],
  [0, "GIF87a", "a GIF image"],
  [0, "GIF89a", "a GIF image"],
  [0, "8BPS\0", "a Photoshop document"],
  [0, "II*\0", "a TIFF image"],
  [0, "MM\0*", "a TIFF image"],
  [0, "\xabKTX", "a KTX texture"],
  [8, "WEBPVP8", "a WebP image"],
  [4, "ftypavif", "an AVIF image"],
  [4, "ftypheic", "a HEIC image"],
  [4, "ftyp", "an MP4 file (AAC or M4A)"],
  [8, "WAVE", "a WAV sound"],
  [8, "AIFF", "an AIFF sound"],
  [0, "OggS\0", "an Ogg file"],
  [0, "fLaC", "a FLAC sound"],
  [0, "MThd\0", "a MIDI file"],
  [0, "\x1aE\xdf\xa3", "a WebM or Matroska file"],
  [0, "0&\xb2u\x8ef", "a WMA sound"],
  [0, "PK\x03\x04", "a ZIP archive"],
  [0, "\x1f\x8b\x08", "a gzip archive"],
];

/** Refuses a file that starts like another well-known format, and says which. */
export function refuseOtherFormats(bytes: Uint8Array, wanted: string): void {
  if (hasMark(bytes, 0, "version https://git-lfs")) {
    throw new FormatError(
      "WRONG_FORMAT",
      `this is a Git LFS pointer, not ${wanted}. Run "git lfs pull".`,
    );
  }
  for (const [offset, mark, what] of SIGNATURES) {
    if (hasMark(bytes, offset, mark)) throw wrongFormat(what, wanted);
  }
}

export function wrongFormat(what: string, wanted: string): FormatError {
  return new FormatError("WRONG_FORMAT", `this is ${what}, not ${wanted}. Export it as ${wanted}.`);
}

export function refuseEmpty(bytes: Uint8Array): void {
  if (bytes.length === 0) throw new FormatError("TRUNCATED", "the file is empty. Save it again.");
}
