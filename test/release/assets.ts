const utf8 = (text) => new TextEncoder().encode(text);
const fromHex = (digits) => Uint8Array.from(Buffer.from(digits, "hex"));

/** One red pixel. */
export const PNG = fromHex(
  "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000000c49444154789c63f8cfc0000003010100c9fe92ef0000000049454e44ae426082",
);

/** Three silent frames of MPEG-2 at 8 kbit/s. */
export const MP3 = fromHex(`fff314c0${"00".repeat(20)}`.repeat(3));

const page = (name, region) => `${name}\nsize: 1, 1\n${region}\nbounds: 0, 0, 1, 1\n`;
export const ATLAS = utf8(`${page("hero.png", "head")}\n${page("hat.png", "hat")}`);
export const SKELETON = utf8('{"skeleton":{"spine":"4.1.0"},"bones":[{"name":"root"}]}');
export const ANIMATION = utf8('{"animations":{"nod":{"bones":{"root":{"rotate":[{"value":9}]}}}}}');

/** Gives a server one resource of each type. The character's second page is the texture. */
export function addAssets({ resources }) {
  resources.set("hat.png", PNG, { id: 7 });
  resources.set("hero.json", SKELETON, { id: 300, atlas: ATLAS, texture: PNG });
  resources.set("jump.mp3", MP3, { id: 70_000 });
  resources.set("nod.json", ANIMATION, { id: 9, character: "hero.json" });
  resources.set("maps/ö.txt", utf8("a map"));
}
