import type { Clock } from "@rask/connection";

/** The plain implementation lets the page draw after this many bytes. */
const SLICE_BYTES = 2 ** 20;

export function toHex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The hex digest. A page that is served over plain HTTP has no `crypto.subtle`. */
export async function sha256(data: Uint8Array<ArrayBuffer>, clock: Clock): Promise<string> {
  const digest = globalThis.crypto?.subtle?.digest("SHA-256", data);
  if (digest) clock.waitFor?.(digest);
  return toHex(new Uint8Array(await (digest ?? plainSha256(data, clock))));
}

/** FIPS 180-4. */
async function plainSha256(data: Uint8Array, clock: Clock): Promise<ArrayBuffer> {
  const primes: number[] = [];
  for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);
  const fraction = (root: number): number => (root % 1) * 2 ** 32;
  const constants = Int32Array.from(primes, (prime) => fraction(Math.cbrt(prime)));
  const state = Int32Array.from(primes.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));

  const padded = new Uint8Array(64 * Math.ceil((data.length + 9) / 64));
  const view = new DataView(padded.buffer);
  padded.set(data);
  padded[data.length] = 0x80;
  view.setBigUint64(padded.length - 8, BigInt(8 * data.length));
  for (let start = 0; start < padded.length; start += SLICE_BYTES) {
    if (start > 0) await new Promise<void>((resolve) => clock.schedule(0, resolve));
    compress(state, constants, view, start, Math.min(padded.length, start + SLICE_BYTES));
  }
  state.forEach((word, at) => view.setInt32(4 * at, word));
  return padded.buffer.slice(0, 32);
}

function compress(
  state: Int32Array,
  constants: Int32Array,
  view: DataView,
  start: number,
  end: number,
): void {
  const rotate = (word: number, bits: number): number => (word >>> bits) | (word << -bits);
  const words = new Int32Array(64);
  for (let block = start; block < end; block += 64) {
    let [a, b, c, d, e, f, g, h] = state as unknown as Eight;
    for (let round = 0; round < 64; round++) {
      if (round < 16) {
        words[round] = view.getInt32(block + 4 * round);
      } else {
        const [p, q] = [words[round - 15]!, words[round - 2]!];
        const mixed = rotate(p, 7) ^ rotate(p, 18) ^ (p >>> 3);
        const mixedLater = rotate(q, 17) ^ rotate(q, 19) ^ (q >>> 10);
        words[round] = words[round - 16]! + mixed + words[round - 7]! + mixedLater;
      }
      const choice = (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g));
      const majority = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (c & (a ^ b)));
      const sum = (h + choice + constants[round]! + words[round]!) | 0;
      h = g;
      g = f;
      f = e;
      e = (d + sum) | 0;
      d = c;
      c = b;
      b = a;
      a = (sum + majority) | 0;
    }
    [a, b, c, d, e, f, g, h].forEach((word, at) => (state[at]! += word));
  }
}

type Eight = [number, number, number, number, number, number, number, number];
