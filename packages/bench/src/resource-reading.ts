// Shows how reading time grows up to the size limit, for each format and for awkward inputs.
//   cd packages/bench && npx tsx src/resource-reading.ts [FILTER]
// "growth" is the time for a byte at the limit over that at a quarter of it: 1 is linear and 4 is
// quadratic. The exit status is 1 if any case reaches 2, or ends otherwise than expected.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { crc32 } from "node:zlib";
import {
  DEFAULT_FORMAT_LIMITS,
  type FormatError,
  readAnimation,
  readAtlas,
  readCharacter,
  readSkeleton,
  readSound,
  readTexture,
} from "@rask/resource-formats";

interface Case {
  readonly read: (bytes: Uint8Array) => unknown;
  /** An input of about this many bytes. */
  readonly make: (size: number) => Buffer;
  readonly refusal?: string;
}

const MIB = 1024 * 1024;
const SIZES = [16, 4, 1].map((share) => DEFAULT_FORMAT_LIMITS.maxResourceBytes / share);
/** Left free for what surrounds the repeated part. */
const MARGIN_BYTES = 16_384;
const MAX_GROWTH = 2;
/** The fewest bytes for each object with which JSON of the largest size is still accepted. */
const DENSEST = 16;

const join = (...parts: (string | Uint8Array)[]): Buffer =>
  Buffer.concat(
    parts.map((part) => (typeof part === "string" ? Buffer.from(part, "latin1") : part)),
  );

function repeat(size: number, unit: string | Buffer): Buffer {
  return Buffer.alloc(size - (size % unit.length), join(unit));
}

/** Items that differ, since equal names would be cheaper to read. */
function numbered(size: number, item: (name: string, index: number) => string): Buffer {
  const bytes = Buffer.alloc(size);
  for (let index = 0, at = 0; ; index++) {
    const text = item(index.toString(36), index);
    if (at + text.length > size) return bytes.subarray(0, at);
    at += bytes.write(text, at, "latin1");
  }
}

function chunk(type: string, data: string | Buffer = ""): Buffer {
  const bytes = join("\0\0\0\0", type, data, "\0\0\0\0");
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function png(body: Buffer): Buffer {
  const header = chunk("IHDR", "\0\0\x10\0\0\0\x10\0\x08\x06\0\0\0");
  return join("\x89PNG\r\n\x1a\n", header, body, chunk("IEND"));
}

function spine(rest: string, items: Buffer, end: string): Buffer {
  return join('{"bones":[{"name":"r"}],"slots":[{"name":"s","bone":"r"}],', rest, items, end);
}

function character(size: number, sequence: boolean): Buffer {
  const regions = numbered(size / 2, (_, index) => `f${index}\nbounds:0,0,1,1\n`);
  const count = Math.floor(size / 64);
  const attachments = numbered(size / 2, (name, index) =>
    sequence
      ? `"${name}":{"path":"f","sequence":{"start":${index % count},"count":${count - (index % count)}}},`
      : `"${name}":{"path":"f${index % count}"},`,
  );
  const parts = [
    png(chunk("IDAT", "x")),
    join("a.png\n", regions),
    spine('"skins":{"default":{"s":{', attachments, '"f0":{}}}}}'),
  ];
  const lengths = Buffer.alloc(12);
  parts.forEach((part, index) => lengths.writeUInt32LE(part.length, index * 4));
  return join(lengths, ...parts);
}

const FRAME = join("\xff\xfb\x90\0", Buffer.alloc(413));
const TINY_FRAME = join("\xff\xf3\x14\0", Buffer.alloc(20));
const REGION = "a.png\nr\nbounds:0,0,1,1\n";
const keys = (size: number): Buffer => numbered(size, (_, i) => `{"time":${i / 8},"value":12.5},`);
const WALK = '"animations":{"walk":{"bones":{"r":{"rotate":[';

const CASES: Record<string, Case> = {
  "png: one chunk": { read: readTexture, make: (n) => png(chunk("IDAT", Buffer.alloc(n, 7))) },
  "png: one-byte chunks": { read: readTexture, make: (n) => png(repeat(n, chunk("IDAT", "x"))) },
  "mp3: 128 kbit/s": { read: readSound, make: (n) => repeat(n, FRAME) },
  "mp3: smallest frames": { read: readSound, make: (n) => repeat(n, TINY_FRAME) },
  "mp3: empty tags": {
    read: readSound,
    make: (n) => join(repeat(n, "ID3\x03\0\0\0\0\0\0"), FRAME),
  },
  "mp3: false headers": {
    read: readSound,
    make: (n) => join(repeat(n, "\xff\xfb\x90\0"), Buffer.alloc(1024, 1)),
    refusal: "WRONG_FORMAT",
  },
  "atlas: regions": {
    read: readAtlas,
    make: (n) =>
      join(
        REGION,
        numbered(n, (name) => `${name}\n  xy: 10, 20\n  size: 30, 40\n`),
      ),
  },
  "atlas: blank lines": { read: readAtlas, make: (n) => join(REGION, repeat(n, "\n")) },
  "atlas: unknown keys": { read: readAtlas, make: (n) => join(REGION, repeat(n, "a:b\n")) },
  "atlas: one line": { read: readAtlas, make: (n) => repeat(n, "a "), refusal: "INVALID_ATLAS" },
  "atlas: UTF-16": {
    read: readAtlas,
    make: (n) =>
      Buffer.from(REGION + numbered(n / 2, (name) => `${name}\nbounds:1,2,3,4\n`), "utf16le"),
  },
  "skeleton: keys": { read: readSkeleton, make: (n) => spine(WALK, keys(n), "{}]}}}}}") },
  "skeleton: a chain of bones": {
    read: readSkeleton,
    make: (n) =>
      join(
        '{"bones":[{"name":"0"}',
        numbered(n, (name, i) => `,{"name":"${(i + 1).toString(36)}","parent":"${name}"}`),
        "]}",
      ),
  },
  "skeleton: empty animations": {
    read: readSkeleton,
    make: (n) =>
      spine(
        '"animations":{',
        numbered(n, (name) => `"a${name}":{},`.padEnd(DENSEST)),
        '"":{}}}',
      ),
  },
  "skeleton: empty objects": {
    read: readSkeleton,
    make: (n) => spine('"x":[', repeat(n, "{},".padEnd(DENSEST)), "0]}"),
  },
  "skeleton: escapes": { read: readSkeleton, make: (n) => spine('"x":"', repeat(n, '\\"'), '"}') },
  "skeleton: brackets": {
    read: readSkeleton,
    make: (n) => repeat(n, "["),
    refusal: "JSON_TOO_DEEP",
  },
  "character: attachments": { read: readCharacter, make: (n) => character(n, false) },
  "character: sequences": { read: readCharacter, make: (n) => character(n, true) },
  "animation: keys": {
    read: readAnimation,
    make: (n) => join("\x01\0\0\0\0\0\0\0{", WALK, keys(n), "{}]}}}}}"),
  },
};

/** Processor time, which other programs disturb little: the best of three runs, or one long one. */
function timeMs({ read, make, refusal }: Case, size: number): number {
  const bytes = make(size - MARGIN_BYTES);
  let best = Infinity;
  for (let run = 0; run < 3 && (run === 0 || best < 1500); run++) {
    globalThis.gc?.();
    const before = process.cpuUsage();
    let outcome: string | undefined;
    try {
      read(bytes);
    } catch (error) {
      outcome = (error as FormatError).code ?? String(error);
    }
    const { user, system } = process.cpuUsage(before);
    if (outcome !== refusal) throw new Error(`Expected ${refusal ?? "a result"}, got ${outcome}.`);
    best = Math.min(best, (user + system) / 1000);
  }
  return best;
}

function print(name: string, cells: string[]): void {
  console.log(name.padEnd(28) + cells.map((cell) => cell.padStart(11)).join(""));
}

const [filter = "", chosen] = process.argv.slice(2);
if (filter === "--case") {
  const times = SIZES.map((size) => timeMs(CASES[chosen!]!, size));
  const growth = times[2]! / times[1]! / 4;
  print(chosen!, [...times.map((ms) => `${ms.toFixed(0)} ms`), growth.toFixed(2)]);
  if (growth >= MAX_GROWTH) process.exitCode = 1;
} else {
  print("", [...SIZES.map((size) => `${size / MIB} MiB`), "growth"]);
  for (const name of Object.keys(CASES).filter((name) => name.includes(filter))) {
    // A process each, so that no case pays for the heap of the one before.
    const args = [
      ...process.execArgv,
      "--expose-gc",
      fileURLToPath(import.meta.url),
      "--case",
      name,
    ];
    const { status, signal } = spawnSync(process.execPath, args, {
      stdio: "inherit",
      timeout: 120_000,
    });
    if (signal) print(name, [signal]);
    if (status !== 0) process.exitCode = 1;
  }
}
