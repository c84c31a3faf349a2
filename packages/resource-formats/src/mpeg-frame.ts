import { hasMark, viewOf } from "./bytes.ts";

export interface Frame {
  readonly version: 1 | 2 | 2.5;
  readonly layer: number;
  readonly sampleRate: number;
  readonly channels: 1 | 2;
  readonly samples: number;
  /** In bytes, with the header. */
  readonly length: number;
}

/** Kilobits a second, by the header's index less one. */
const MPEG1_LAYER2 = [32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384];
const MPEG1_LAYER3 = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2 = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const VERSIONS = [2.5, undefined, 2, 1] as const;
const MPEG1_SAMPLE_RATES = [44_100, 48_000, 32_000];

/** The Layer II or III frame whose header is at `at`. Its body may run past the end. */
export function frameAt(bytes: Uint8Array, at: number): Frame | undefined {
  if (at + 4 > bytes.length || bytes[at] !== 0xff || bytes[at + 1]! < 0xe0) return undefined;
  const second = bytes[at + 1]!;
  const third = bytes[at + 2]!;
  const version = VERSIONS[(second >> 3) & 3];
  const layer = 4 - ((second >> 1) & 3);
  if (!version || (layer !== 2 && layer !== 3) || third < 16) return undefined;
  const bitRates = version !== 1 ? MPEG2 : layer === 2 ? MPEG1_LAYER2 : MPEG1_LAYER3;
  const kilobits = bitRates[(third >> 4) - 1];
  const baseRate = MPEG1_SAMPLE_RATES[(third >> 2) & 3];
  if (!kilobits || !baseRate) return undefined;

  const sampleRate = baseRate / (version === 2.5 ? 4 : version);
  const samples = version === 1 || layer === 2 ? 1152 : 576;
  const length = Math.floor((samples * kilobits * 125) / sampleRate) + ((third >> 1) & 1);
  const channels = bytes[at + 3]! >> 6 === 3 ? 1 : 2;
  return { version, layer, sampleRate, channels, samples, length };
}

/**
 * Encoders put a Xing, Info or VBRI header in a first frame that holds no sound. Returns the number
 * of frames that it promises, 0 if it does not say, and nothing for an ordinary frame.
 */
export function promisedFrames(bytes: Uint8Array, at: number, frame: Frame): number | undefined {
  const body = bytes.subarray(at, at + frame.length);
  const sideInfo = frame.version === 1 ? [17, 32] : [9, 17];
  const xing = 4 + sideInfo[frame.channels - 1]!;
  const count = (offset: number): number =>
    offset + 4 <= body.length ? viewOf(body).getUint32(offset) : 0;
  if (hasMark(body, xing, "Xing") || hasMark(body, xing, "Info")) {
    return count(xing + 4) & 1 ? count(xing + 8) : 0;
  }
  return hasMark(body, 36, "VBRI") ? count(50) : undefined;
}
