// A tiny game's folder, in which each file that another names has a colour of its own.
import { deflateSync } from "node:zlib";
import {
  chunk,
  join,
  json,
  PNG_SIGNATURE,
  pngHeader,
  utf8,
} from "../../packages/resource-formats/test/fixtures.ts";

export const COLORS = {
  tile: [0, 255, 0],
  knight: [255, 0, 0],
  letter: [0, 0, 255],
  crate: [255, 255, 0],
  lid: [255, 0, 255],
};

function square(color) {
  const row = [0, ...Array(32).fill(color).flat()];
  const pixels = deflateSync(Buffer.from(Array(32).fill(row).flat()));
  const header = pngHeader({ width: 32, height: 32, color: 2 });
  return join(PNG_SIGNATURE, header, chunk("IDAT", pixels), chunk("IEND"));
}

/** Two unlit squares side by side: one with a texture beside the file, one with its own inside. */
function model() {
  const corners = Float32Array.of(0, 0, 0, 32, 0, 0, 0, 32, 0, 32, 32, 0);
  const lid = square(COLORS.lid);
  const padded = (bytes, fill) => join(bytes, Array(-bytes.length & 3).fill(fill));
  const binary = padded(join(new Uint8Array(corners.buffer), new Uint8Array(32), lid), 0);
  const both = (make) => [0, 1].map(make);
  const gltf = json({
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_unlit"],
    scenes: [{ nodes: [0, 1] }],
    nodes: both((mesh) => ({ mesh, translation: [32 * mesh, 0, 0] })),
    meshes: both((material) => ({
      primitives: [{ mode: 5, material, attributes: { POSITION: 0, TEXCOORD_0: 1 } }],
    })),
    materials: both((index) => ({
      pbrMetallicRoughness: { baseColorTexture: { index } },
      extensions: { KHR_materials_unlit: {} },
    })),
    textures: both((source) => ({ source })),
    images: [{ uri: "../textures/old%20wood.png" }, { bufferView: 2, mimeType: "image/png" }],
    accessors: [
      {
        bufferView: 0,
        componentType: 5126,
        count: 4,
        type: "VEC3",
        min: [0, 0, 0],
        max: [32, 32, 0],
      },
      { bufferView: 1, componentType: 5126, count: 4, type: "VEC2" },
    ],
    bufferViews: [
      { buffer: 0, byteLength: 48 },
      { buffer: 0, byteOffset: 48, byteLength: 32 },
      { buffer: 0, byteOffset: 80, byteLength: lid.length },
    ],
    buffers: [{ byteLength: binary.length }],
  });
  const u32 = (value) => new Uint8Array(Uint32Array.of(value).buffer);
  const text = padded(gltf, 32);
  const body = join(u32(text.length), "JSON", text, u32(binary.length), "BIN\0", binary);
  return join("glTF", u32(2), u32(12 + body.length), body);
}

const SIZE = { tilewidth: 32, tileheight: 32 };
const TILESET = { ...SIZE, imagewidth: 32, imageheight: 32, columns: 1, tilecount: 1 };

const mapOf = (image) =>
  json({
    ...{ ...SIZE, width: 1, height: 1, orientation: "orthogonal" },
    layers: [
      {
        name: "ground",
        type: "tilelayer",
        width: 1,
        height: 1,
        x: 0,
        y: 0,
        data: [1],
        opacity: 1,
        visible: true,
      },
    ],
    tilesets: [
      { ...TILESET, firstgid: 1, name: "grass", image },
      { ...TILESET, firstgid: 2, name: "sketch", image: "../../art/sketch.png" },
    ],
  });

export const FILES = {
  "maps/level.json": mapOf("../tiles/grün [1].png"),
  "maps/cave.json": mapOf("../sheets/heroes.png"),
  "tiles/grün [1].png": square(COLORS.tile),
  "sheets/heroes.json": json({
    frames: { knight: { frame: { x: 0, y: 0, w: 32, h: 32 } } },
    meta: { image: "heroes.png", scale: 1 },
  }),
  "sheets/heroes.png": square(COLORS.knight),
  "sheets/large@2x.png": square(COLORS.knight),
  "fonts/pixel.fnt": utf8(`info face="pixel" size=32
common lineHeight=32 base=32 scaleW=32 scaleH=32 pages=1
page id=0 file="pixel_0.png"
chars count=1
char id=65 x=0 y=0 width=32 height=32 xoffset=0 yoffset=0 xadvance=32 page=0
`),
  "fonts/big-title.ttf": "x",
  "fonts/pixel_0.png": square(COLORS.letter),
  "models/crate.glb": model(),
  "textures/old wood.png": square(COLORS.crate),
};
