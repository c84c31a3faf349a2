import { crc32, deflateSync } from "node:zlib";

/** Small files of every kind, made from the formats' own rules. */
export function join(...parts) {
  return new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part, "latin1"))));
}

export const utf8 = (text) => new TextEncoder().encode(text);
export const json = (value) => utf8(JSON.stringify(value, undefined, 2));
export const u32be = (value) => [
  value >>> 24,
  (value >>> 16) & 255,
  (value >>> 8) & 255,
  value & 255,
];

export function chunk(type, data = []) {
  const body = join(type, data);
  return join(u32be(body.length - 4), body, u32be(crc32(body)));
}

export const PNG_SIGNATURE = "\x89PNG\r\n\x1a\n";

export function pngHeader({ width = 1, height = 1, depth = 8, color = 6, interlace = 0 } = {}) {
  return chunk("IHDR", [...u32be(width), ...u32be(height), depth, color, 0, 0, interlace]);
}

/** A black image. Interlaced, it is right only at 1x1, where Adam7 has one pass. */
export function png({ width = 1, height = 1, depth = 8, color = 6, interlace = 0 } = {}) {
  const samples = { 2: 3, 4: 2, 6: 4 }[color] ?? 1;
  const rows = new Uint8Array(height * (1 + Math.ceil((width * samples * depth) / 8)));
  return join(
    PNG_SIGNATURE,
    pngHeader({ width, height, depth, color, interlace }),
    color === 3 ? chunk("PLTE", [0, 0, 0]) : [],
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND"),
  );
}

/** Headers of silent frames, with the length and the side information's size from the standard. */
export const FRAMES = {
  mpeg1: { header: [0xff, 0xfb, 0x90, 0x00], length: 417, side: 32 }, // 44.1 kHz, 128 kbit/s
  mpeg1Low: { header: [0xff, 0xfb, 0x12, 0x00], length: 105, side: 32 }, // 32 kbit/s, padded
  mpeg2Mono: { header: [0xff, 0xf3, 0x84, 0xc0], length: 192, side: 9 }, // 24 kHz, 64 kbit/s
  mpeg25: { header: [0xff, 0xe3, 0x18, 0x00], length: 72, side: 17 }, // 8 kHz, 8 kbit/s
  layer2: { header: [0xff, 0xfd, 0x84, 0x00], length: 384, side: 0 }, // 48 kHz, 128 kbit/s
};

export function mp3(count = 5, { header, length } = FRAMES.mpeg1) {
  const bytes = new Uint8Array(count * length);
  for (let i = 0; i < count; i++) bytes.set(header, i * length);
  return bytes;
}

export function infoFrame(mark, frames, kind = FRAMES.mpeg1) {
  const bytes = mp3(1, kind);
  if (mark === "VBRI") bytes.set(join(mark, new Uint8Array(10), u32be(frames)), 36);
  else bytes.set(join(mark, u32be(1), u32be(frames)), 4 + kind.side);
  return bytes;
}

export function id3v2(body) {
  return join(
    "ID3\x03\0\0",
    [21, 14, 7, 0].map((shift) => (body.length >> shift) & 127),
    body,
  );
}

export const OLD_ATLAS = `
hero.png
size: 64,32
format: RGBA8888
filter: Linear,Linear
repeat: none
head
  rotate: true
  xy: 2, 4
  size: 10, 12
  orig: 14, 16
  offset: 1, 3
  index: -1
left arm
  rotate: false
  xy: 20, 4
  size: 6, 8
  split: 1, 2, 3, 4
  orig: 6, 8
  offset: 0, 0
  index: 2
`;

export const NEW_ATLAS = `hero.png
\tsize: 64, 32
\tfilter: Linear, Linear
head
\tbounds: 2, 4, 10, 12
\toffsets: 1, 3, 14, 16
\trotate: 90
left arm
\tindex: 2
\tbounds: 20, 4, 6, 8
\tsplit: 1, 2, 3, 4
`;

export const TWO_PAGE_ATLAS = `${NEW_ATLAS}\nhero_2.png\n\tsize: 8, 8\nhat\n\tbounds: 0, 0, 8, 8\n`;

export const WAVE = { wave: { bones: { neck: { rotate: [{}, { time: 0.75, value: 30 }] } } } };

export function skeleton(changes = {}, attachments = { head: { width: 14, height: 16 } }) {
  return json({
    skeleton: { hash: "h", spine: "4.2.33" },
    bones: [{ name: "root" }, { name: "neck", parent: "root", y: 20.5, rotation: 90 }],
    slots: [{ name: "face", bone: "neck", attachment: "head" }],
    skins: [{ name: "default", attachments: { face: attachments } }],
    animations: { nod: { bones: { neck: { rotate: [{}, { time: 0.5, value: 10 }] } } } },
    ...changes,
  });
}

export const JPEG = join("\xff\xd8\xff\xe0\0\x10JFIF\0");
export const DRAGONBONES = json({ version: "5.5", armature: [{ bone: [{ name: "root" }] }] });
export const BINARY_SKELETON = join(
  [0x9c, 1, 0xf0, 7, 0, 0x33, 0x81, 4, 7],
  "4.2.33",
  [0, 0, 0xc2],
);

export const character = () => ({ texture: png(), atlas: utf8(NEW_ATLAS), animation: skeleton() });

/** The code and the message with which `read` refuses, for matching in one piece. */
export function refusalOf(read) {
  try {
    read();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
  return "accepted";
}
