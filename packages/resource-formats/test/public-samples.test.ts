import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { requireSamples } from "../../../test/support/requirements.ts";
import {
  readAtlas,
  readCharacter,
  readSkeleton,
  readSound,
  readTexture,
  writeCharacter,
} from "../src/index.ts";

const kinds = {
  ".png": {
    read: readTexture,
    check: (texture, { width, height }) => expect(texture).toMatchObject({ width, height }),
  },
  ".mp3": {
    read: readSound,
    check(sound, { sampleRate, channels, durationSeconds, decodedSeconds }) {
      expect(sound).toMatchObject({ sampleRate, channels });
      const twoFrames = (2 * (sampleRate >= 32_000 ? 1152 : 576)) / sampleRate;
      expect(sound.durationSeconds).toBeGreaterThanOrEqual(decodedSeconds - twoFrames);
      expect(sound.durationSeconds).toBeLessThanOrEqual(durationSeconds + twoFrames);
    },
  },
  ".atlas": {
    read: readAtlas,
    check(atlas, facts) {
      expect(atlas.pages.map((page) => page.name)).toEqual(facts.pages);
      expect(atlas.regions).toHaveLength(facts.regionCount);
      for (const { position, ...region } of facts.regions) {
        expect(atlas.regions[position]).toMatchObject(region);
      }
    },
  },
  ".json": {
    read: readSkeleton,
    check(skeleton, facts, load, path) {
      expect(skeleton.bones).toHaveLength(facts.bones);
      expect(skeleton.slots).toHaveLength(facts.slots);
      expect(skeleton.spineVersion ?? null).toBe(facts.spineVersion);
      expect(skeleton.animations.map((clip) => clip.name).sort()).toEqual(facts.animations);
      const types = skeleton.skins.flatMap((skin) => skin.attachments.map(({ type }) => type));
      expect([...new Set(types)].sort()).toEqual(facts.attachmentTypes);
      const character = writeCharacter({
        texture: load(join(facts.atlas, "..", facts.atlasPages[0])),
        atlas: load(facts.atlas),
        animation: load(path),
      });
      expect(load(path).equals(readCharacter(character).animation)).toBe(true);
    },
  },
};

test.for(Object.keys(kinds))("public %s files give the answers of other tools", (kind, context) => {
  const folder = requireSamples(context, "assets");
  const load = (path) => readFileSync(join(folder, path));
  const expected = Object.entries(JSON.parse(load("expected.json").toString()));
  expect(expected.filter(([path]) => !/\.(png|mp3|atlas|json)$/.test(path))).toEqual([]);
  const samples = expected.filter(([path]) => path.endsWith(kind));
  expect(samples.length).toBeGreaterThan(0);

  const { read, check } = kinds[kind];
  for (const [path, facts] of samples) {
    try {
      if (facts.ok) check(read(load(path)), facts, load, path);
      else expect(() => read(load(path))).toThrow(expect.objectContaining({ name: "FormatError" }));
    } catch (error) {
      throw new Error(`${path}: ${error.message}`, { cause: error });
    }
  }
});
