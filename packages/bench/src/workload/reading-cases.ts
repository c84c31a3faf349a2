// Inputs of any size for each format, plain and awkward.
import { crc32 } from "node:zlib";
import {
  readAnimation,
  readAtlas,
  readCharacter,
  readSkeleton,
  readSound,
  readTexture,
} from "@rask/resource-formats";

export interface Case {
  readonly read: (bytes: Uint8Array) => unknown;
  /** An input of about this many bytes. */
  readonly make: (size: number) => Buffer;
  readonly refusal?: string;
}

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

export const CASES: Record<string, Case> = {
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
