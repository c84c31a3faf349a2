import type { Bytes } from "./resource.ts";

/** A browser unpacks all of a chunk before it can be stopped, and one can grow a thousandfold. */
const CHUNK_BYTES = 8192;

/** Returns nothing if the bytes are damaged, or unpack to more or less than `size`. */
export async function inflate(deflated: Bytes, size: number): Promise<Bytes | undefined> {
  let read = 0;
  const reader = new ReadableStream<Bytes>({
    pull(controller) {
      if (read >= deflated.length) controller.close();
      else controller.enqueue(deflated.subarray(read, (read += CHUNK_BYTES)));
    },
  })
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const data = new Uint8Array(size);
  try {
    for (let written = 0; ;) {
      const { done, value } = await reader.read();
      if (done) return written === size ? data : undefined;
      // Throws if it does not fit.
      data.set(value, written);
      written += value.length;
    }
  } catch {
    await reader.cancel().catch(() => {});
    return undefined;
  }
}
