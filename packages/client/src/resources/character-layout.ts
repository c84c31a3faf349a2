// A character resource: three 32-bit lengths, then a PNG, an atlas and Spine JSON.
import type { Bytes } from "./resource.ts";

type Files = [texture: Bytes, atlas: Bytes, animation: Bytes];

const HEADER_BYTES = 12;

/** Gives views, or nothing if the bytes are cut short. */
export function splitCharacter(data: Bytes): Files | undefined {
  if (data.length < HEADER_BYTES) return undefined;
  const lengths = new DataView(data.buffer, data.byteOffset);
  let end = HEADER_BYTES;
  const files = [0, 4, 8].map((at) => data.subarray(end, (end += lengths.getUint32(at, true))));
  return end <= data.length ? (files as Files) : undefined;
}

export function joinCharacter(files: Files): Bytes {
  const data = new Uint8Array(files.reduce((sum, { length }) => sum + length, HEADER_BYTES));
  let end = HEADER_BYTES;
  files.forEach((file, index) => {
    new DataView(data.buffer).setUint32(4 * index, file.length, true);
    data.set(file, end);
    end += file.length;
  });
  return data;
}
