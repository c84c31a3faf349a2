import { hasMark, viewOf } from "./bytes.ts";
import { crc32 } from "./crc32.ts";
import { FormatError } from "./format-error.ts";
import { checkInput, type FormatLimits, limit } from "./limits.ts";
import { refuseEmpty, refuseOtherFormats, wrongFormat } from "./other-formats.ts";

export interface Texture {
  readonly width: number;
  readonly height: number;
  /** Bits for each sample or palette index. */
  readonly bitDepth: number;
  readonly colorType: "gray" | "gray-alpha" | "rgb" | "rgba" | "indexed";
  readonly interlaced: boolean;
}

const SIGNATURE = "\x89PNG\r\n\x1a\n";
/** A chunk's length, type and checksum. */
const CHUNK_OVERHEAD = 12;
const COLOR_TYPES: Record<number, [name: Texture["colorType"], depths: number[]]> = {
  0: ["gray", [1, 2, 4, 8, 16]],
  2: ["rgb", [8, 16]],
  3: ["indexed", [1, 2, 4, 8]],
  4: ["gray-alpha", [8, 16]],
  6: ["rgba", [8, 16]],
};

/** Checks a PNG's structure and checksums. The pixels are not decompressed. */
export function readTexture(bytes: Uint8Array, limits?: Partial<FormatLimits>): Texture {
  checkInput(bytes, limits);
  checkSignature(bytes);
  const view = viewOf(bytes);
  let texture: Texture | undefined;
  let hasPalette = false;
  let pixelBytes: number | undefined;
  let previous = "";

  for (let at = SIGNATURE.length; previous !== "IEND";) {
    const type = checkChunk(bytes, view, at);
    const length = view.getUint32(at);
    if (!texture) {
      if (type === "CgBI") throw wrongFormat("Apple's CgBI variant of PNG", "a standard PNG");
      if (type !== "IHDR" || length !== 13) throw invalid("it does not start with an IHDR chunk");
      texture = readHeader(view, at + 8, limit(limits, "maxTextureSide"));
    } else if (type === "PLTE") {
      if (hasPalette || pixelBytes !== undefined) throw invalid("a PLTE chunk is out of place");
      if (length === 0 || length > 768 || length % 3) throw invalid("its palette has a bad length");
      hasPalette = true;
    } else if (type === "IDAT") {
      if (texture.colorType === "indexed" && !hasPalette) throw invalid("it has no PLTE chunk");
      if (pixelBytes !== undefined && previous !== "IDAT")
        throw invalid("its IDAT chunks lie apart");
      pixelBytes = (pixelBytes ?? 0) + length;
    } else if (type !== "IEND" && type < "a") {
      // A capital first letter marks a chunk that a decoder may not skip.
      throw invalid(`it has an unexpected ${type} chunk`);
    }
    previous = type;
    at += CHUNK_OVERHEAD + length;
  }
  if (!pixelBytes) throw invalid("it has no image data (IDAT)");
  return texture!;
}

function checkSignature(bytes: Uint8Array): void {
  if (hasMark(bytes, 0, SIGNATURE)) return;
  refuseEmpty(bytes);
  if (hasMark(bytes, 0, SIGNATURE.slice(0, bytes.length))) throw truncated();
  refuseOtherFormats(bytes, "a PNG");
  // Read as UTF-8 and written back, the first byte becomes two or three.
  if ([1, 2, 3].some((offset) => hasMark(bytes, offset, "PNG"))) {
    throw new FormatError(
      "INVALID_PNG",
      "the PNG signature is damaged, as happens when a file is handled as text. " +
        "Export it again, and mark *.png as binary in .gitattributes.",
    );
  }
  throw new FormatError("WRONG_FORMAT", "there is no PNG signature. Export it as a PNG.");
}

/** Returns the type of the chunk at `at`, once it is known to be whole. */
function checkChunk(bytes: Uint8Array, view: DataView, at: number): string {
  if (at + CHUNK_OVERHEAD > bytes.length) throw truncated();
  const end = at + 8 + view.getUint32(at);
  const type = String.fromCharCode(bytes[at + 4]!, bytes[at + 5]!, bytes[at + 6]!, bytes[at + 7]!);
  if (!/^[A-Za-z]{4}$/.test(type)) throw invalid(`there is no chunk at byte ${at}`);
  if (end + 4 > bytes.length) throw truncated();
  if (crc32(bytes, at + 4, end) === view.getUint32(end)) return type;
  throw new FormatError(
    "BAD_CHECKSUM",
    `the ${type} chunk at byte ${at} fails its CRC, so the PNG is damaged. Export it again.`,
  );
}

function readHeader(view: DataView, at: number, maxSide: number): Texture {
  const width = view.getUint32(at);
  const height = view.getUint32(at + 4);
  const bitDepth = view.getUint8(at + 8);
  const color = COLOR_TYPES[view.getUint8(at + 9)];
  const interlace = view.getUint8(at + 12);
  if (width === 0 || height === 0) throw invalid(`its size is ${width}x${height}`);
  if (!color) throw invalid(`there is no colour type ${view.getUint8(at + 9)}`);
  if (!color[1].includes(bitDepth)) throw invalid(`${color[0]} has no bit depth ${bitDepth}`);
  if (view.getUint16(at + 10) !== 0 || interlace > 1) {
    throw invalid("its compression, filter or interlace method is unknown");
  }
  if (width > maxSide || height > maxSide) {
    throw new FormatError(
      "TEXTURE_TOO_LARGE",
      `${width}x${height} pixels are more than maxTextureSide (${maxSide}). ` +
        "Scale it down, or raise the limit.",
    );
  }
  return { width, height, bitDepth, colorType: color[0], interlaced: interlace === 1 };
}

function invalid(cause: string): FormatError {
  return new FormatError("INVALID_PNG", `the PNG is not valid: ${cause}. Export it again.`);
}

function truncated(): FormatError {
  return new FormatError("TRUNCATED", "the PNG ends before its IEND chunk. Export it again.");
}
