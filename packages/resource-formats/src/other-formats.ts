import { hasMark } from "./bytes.ts";
import { FormatError } from "./format-error.ts";

type Signature = readonly [offset: number, mark: string, what: string, mediaType?: string];

/** Those with a media type are the pictures and sounds that browsers decode. */
const SIGNATURES: readonly Signature[] = [
  [0, "\x89PNG\r\n\x1a\n", "a PNG image", "image/png"],
  [0, "\xff\xd8\xff", "a JPEG image", "image/jpeg"],
  [0, "GIF87a", "a GIF image", "image/gif"],
  [0, "GIF89a", "a GIF image", "image/gif"],
  [0, "8BPS\0", "a Photoshop document"],
  [0, "II*\0", "a TIFF image"],
  [0, "MM\0*", "a TIFF image"],
  [0, "\xabKTX", "a KTX texture"],
  [8, "WEBPVP8", "a WebP image", "image/webp"],
  [4, "ftypavif", "an AVIF image", "image/avif"],
  [4, "ftypheic", "a HEIC image"],
  [4, "ftyp", "an MP4 file (AAC or M4A)", "audio/mp4"],
  [8, "WAVE", "a WAV sound", "audio/wav"],
  [8, "AIFF", "an AIFF sound"],
  [0, "OggS\0", "an Ogg file", "audio/ogg"],
  [0, "fLaC", "a FLAC sound", "audio/flac"],
  [0, "MThd\0", "a MIDI file"],
  [0, "\x1aE\xdf\xa3", "a WebM or Matroska file", "audio/webm"],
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
  for (const [offset, mark, what, mediaType] of SIGNATURES) {
    if (hasMark(bytes, offset, mark)) throw wrongFormat(what, wanted, mediaType);
  }
  // Text can start with these two letters, but has no zeros after them.
  if (hasMark(bytes, 0, "BM") && hasMark(bytes, 6, "\0\0\0\0")) {
    throw wrongFormat("a BMP image", wanted, "image/bmp");
  }
}

export function wrongFormat(what: string, wanted: string, mediaType?: string): FormatError {
  const message = `this is ${what}, not ${wanted}. Export it as ${wanted}.`;
  return new FormatError("WRONG_FORMAT", message, mediaType);
}

export function refuseEmpty(bytes: Uint8Array): void {
  if (bytes.length === 0) throw new FormatError("TRUNCATED", "the file is empty. Save it again.");
}
