import { promisify } from "node:util";
import { deflate } from "node:zlib";

/** Less is not worth the client's unpacking. */
const MIN_BYTES = 1024;
const LARGE_BYTES = 1024 * 1024;
const MIN_SAVING = 0.05;
/** Most large files are compressed already, which a few samples show at a fraction of the cost. */
const SAMPLES = 16;
const SAMPLE_BYTES = 4096;

/** Resolved: the bytes in zlib's format, or undefined if they do not compress. */
type Deflated = Uint8Array | undefined;

/** Compresses each resource once for all clients, when the first asks for it, on Node's thread pool. */
export class Compressor {
  readonly #results = new WeakMap<Uint8Array, Deflated | Promise<void>>();
  /** One at a time leaves the pool to files and bounds zlib's memory. Small ones need not wait for large. */
  readonly #queues = { small: Promise.resolve(), large: Promise.resolve() };

  /** A promise means that the work is under way: ask again when it has settled. */
  deflated(data: Uint8Array): Deflated | Promise<void> {
    if (data.length >= MIN_BYTES && !this.#results.has(data)) {
      const queue = data.length > LARGE_BYTES ? "large" : "small";
      this.#queues[queue] = this.#queues[queue].then(async () => {
        // Without the memory to compress it, a resource can still go as it is.
        this.#results.set(data, await compress(data).catch(() => undefined));
      });
      this.#results.set(data, this.#queues[queue]);
    }
    return this.#results.get(data);
  }
}

async function compress(data: Uint8Array): Promise<Deflated> {
  if (data.length > 2 * SAMPLES * SAMPLE_BYTES) {
    const step = Math.floor(data.length / SAMPLES);
    const sample = (_: unknown, n: number): Uint8Array =>
      data.subarray(n * step, n * step + SAMPLE_BYTES);
    if (!(await compress(Buffer.concat(Array.from({ length: SAMPLES }, sample))))) return undefined;
  }
  const chunkSize = Math.min(data.length, 256 * 1024);
  const deflated = await promisify(deflate)(data, { chunkSize });
  return deflated.length <= (1 - MIN_SAVING) * data.length ? deflated : undefined;
}
