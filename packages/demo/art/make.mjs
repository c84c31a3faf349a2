// Makes everything in ../assets. It needs the workspace installed, and `chromium` and `lame` on PATH.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { format } from "prettier";
import { COLORS } from "../src/game.ts";
import { furParts, sweaterParts } from "./fox.mjs";
import { scenery } from "./scenery.mjs";
import { skeletonOf } from "./skeleton.mjs";
import { SAMPLE_RATE, samplesOf, sounds } from "./sounds.mjs";

const PAGE_WIDTH = 512;
const PADDING = 2;

function save(name, data) {
  const file = new URL(`../assets/${name}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, data);
}

function svgOf(box, drawing) {
  const size = `width="${box[2]}" height="${box[3]}" viewBox="${box.join(" ")}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${drawing}</svg>`;
}

/** Packs the parts on shelves, tallest first. */
function pack(skins) {
  const parts = Object.entries(skins).flatMap(([skin, byName]) =>
    Object.entries(byName).map(([name, [box, drawing]]) => [`${skin}/${name}`, box, drawing]),
  );
  let [x, y, bottom, regions, images] = [PADDING, PADDING, 0, "", ""];
  for (const [name, box, drawing] of parts.sort((a, b) => b[1][3] - a[1][3])) {
    const [, , width, height] = box;
    if (x + width + PADDING > PAGE_WIDTH) [x, y] = [PADDING, bottom];
    regions += `${name}\n  rotate: false\n  xy: ${x}, ${y}\n  size: ${width}, ${height}\n`;
    regions += `  orig: ${width}, ${height}\n  offset: 0, 0\n  index: -1\n`;
    // As images of their own, the parts keep their gradients' and clips' ids apart.
    const source = `data:image/svg+xml,${encodeURIComponent(svgOf(box, drawing))}`;
    images += `<image x="${x}" y="${y}" width="${width}" height="${height}" href="${source}"/>`;
    x += width + PADDING;
    bottom = Math.max(bottom, y + height + PADDING);
  }
  const header = `size: ${PAGE_WIDTH},${bottom}\nformat: RGBA8888\nfilter: Linear,Linear\nrepeat: none`;
  return { atlas: `\nfox.png\n${header}\n${regions}`, page: [PAGE_WIDTH, bottom, images] };
}

const sweaters = COLORS.map((color, index) => [`player${index + 1}`, sweaterParts(color)]);
const skins = { default: furParts, ...Object.fromEntries(sweaters) };
const { atlas, page } = pack(skins);
save("fox/fox.atlas", atlas);
save(
  "fox/fox.json",
  await format(JSON.stringify(skeletonOf(skins)), { parser: "json", printWidth: 100 }),
);

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM || onPath.find((path) => existsSync(path)),
  args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
});
const tab = await browser.newPage();
const pictures = { "fox/fox.png": page, ...scenery };
for (const [name, [width, height, drawing]] of Object.entries(pictures)) {
  await tab.setViewportSize({ width, height });
  await tab.setContent(
    `<body style="margin:0;display:grid">${svgOf([0, 0, width, height], drawing)}`,
  );
  save(name, await tab.screenshot({ omitBackground: true }));
}
await browser.close();

for (const [name, [seconds, signal]] of Object.entries(sounds)) {
  const options = ["--quiet", "-r", "-s", `${SAMPLE_RATE / 1000}`, "-m", "m", "-b", "64"];
  const input = samplesOf(seconds, signal);
  save(name, execFileSync("lame", [...options, "-", "-"], { input, stdio: "pipe" }));
}
