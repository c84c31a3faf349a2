import { hasMark } from "./bytes.ts";
import { FormatError } from "./format-error.ts";
import { checkInput, type FormatLimits } from "./limits.ts";
import { type Frame, frameAt, promisedFrames } from "./mpeg-frame.ts";
import { refuseEmpty, refuseOtherFormats, wrongFormat } from "./other-formats.ts";

export interface Sound {
  readonly sampleRate: number;
  readonly channels: 1 | 2;
  /** Of the frames that are there, with the encoder's delay and padding. */
  readonly durationSeconds: number;
  readonly mpegVersion: 1 | 2 | 2.5;
  /** The last frame is cut off, or the file's own header promises more frames. It still plays. */
  readonly truncated: boolean;
}

/** Two headers in a row turn up by chance in a large file of anything; three do not. */
const CONVINCING_RUN = 3;
/** Zeros or a line feed at the very end, after a sound too short for such a run. */
const MAX_PADDING_BYTES = 512;

/** Walks every frame of an MP3, past tags and junk. The sound is not decoded. */
export function readSound(bytes: Uint8Array, limits?: Partial<FormatLimits>): Sound {
  checkInput(bytes, limits);
  refuseEmpty(bytes);
  const start = skipTags(bytes, 0);
  if (start >= bytes.length) throw noSound();
  if (!startsRun(bytes, start)) refuseOtherFormats(bytes.subarray(start), "an MP3");

  let at = findRun(bytes, start);
  const first = frameAt(bytes, at);
  if (!first) throw whyNoFrames(bytes, start);
  if (first.layer !== 3) throw wrongFormat("an MP2 sound (MPEG Layer II)", "an MP3", "audio/mpeg");
  const promised = promisedFrames(bytes, at, first);
  if (promised !== undefined) at += first.length;

  let frames = 0;
  let durationSeconds = 0;
  while (at < bytes.length) {
    let frame = frameAt(bytes, at);
    if (!sameStream(first, frame)) frame = frameAt(bytes, (at = findRun(bytes, at)));
    if (!frame) break;
    frames++;
    durationSeconds += frame.samples / frame.sampleRate;
    at += frame.length;
  }
  if (frames === 0) throw noSound();
  // Encoders differ on whether the frame that holds the count is counted.
  const truncated = at > bytes.length || frames + 1 < (promised ?? 0);
  const { sampleRate, channels, version } = first;
  durationSeconds = Math.round(durationSeconds * sampleRate) / sampleRate;
  return { sampleRate, channels, durationSeconds, mpegVersion: version, truncated };
}

/** Skips ID3v2 tags by their length, since cover art inside one can look like frames. */
function skipTags(bytes: Uint8Array, at: number): number {
  while (at + 10 <= bytes.length && hasMark(bytes, at, "ID3") && bytes[at + 3]! <= 4) {
    let size = 0;
    for (let i = 6; i < 10; i++) {
      if (bytes[at + i]! > 127) return at;
      size = size * 128 + bytes[at + i]!;
    }
    const footer = bytes[at + 3] === 4 && bytes[at + 5]! & 0x10 ? 10 : 0;
    at += 10 + size + footer;
  }
  return at;
}

/** Where the next run of frames starts, or the end of the bytes. */
function findRun(bytes: Uint8Array, from: number): number {
  for (let at = from; at < bytes.length; at++) {
    if (bytes[at] === 0x49) at = skipTags(bytes, at);
    if (bytes[at] === 0xff && startsRun(bytes, at)) return at;
  }
  return bytes.length;
}

function startsRun(bytes: Uint8Array, at: number): boolean {
  const first = frameAt(bytes, at);
  if (!first) return false;
  let next = at + first.length;
  for (let run = 1; run < CONVINCING_RUN; run++) {
    // A very short sound has no room for a full run.
    if (next > bytes.length) return run > 1;
    const frame = frameAt(bytes, next);
    if (!sameStream(first, frame)) return endsAudio(bytes, next);
    next += frame.length;
  }
  return true;
}

function endsAudio(bytes: Uint8Array, at: number): boolean {
  const padding = bytes.length - at <= MAX_PADDING_BYTES && bytes.subarray(at).every(isPadding);
  return padding || ["TAG", "APETAGEX", "ID3"].some((tag) => hasMark(bytes, at, tag));
}

function isPadding(byte: number): boolean {
  return byte === 0 || byte === 10;
}

function sameStream(first: Frame, frame: Frame | undefined): frame is Frame {
  return frame?.sampleRate === first.sampleRate && frame.layer === first.layer;
}

function whyNoFrames(bytes: Uint8Array, start: number): FormatError {
  while (bytes[start] === 0) start++;
  if (bytes[start] === 0xff && (bytes[start + 1]! & 0xf6) === 0xf0) {
    return wrongFormat("an AAC sound", "an MP3", "audio/aac");
  }
  if (start + (frameAt(bytes, start)?.length ?? 0) > bytes.length) return noSound();
  return new FormatError(
    "WRONG_FORMAT",
    "there are no MP3 frames at a standard bit rate. Export it as an MP3.",
  );
}

function noSound(): FormatError {
  return new FormatError("TRUNCATED", "the MP3 ends before any sound. Export it again.");
}
