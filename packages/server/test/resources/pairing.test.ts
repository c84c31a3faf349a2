import { readCharacter } from "@rask/resource-formats";
import { expect, test } from "vitest";
import { folderOf, NEW_ATLAS, png, served, skeleton } from "./folders.ts";

/** An atlas whose name starts with "-" lacks the skeleton's region. */
async function atlasChosen(skeletonName, atlases) {
  const files = { [skeletonName]: skeleton() };
  for (const given of atlases) {
    const name = given.replace(/^-/, "");
    const text = name === given ? NEW_ATLAS : NEW_ATLAS.replace("head", "tail");
    files[`${name}.atlas`] = text.replace("left arm", name);
    files[name.replace(/[^/]*$/, "hero.png")] = png();
  }
  return served(folderOf(files)).then(
    ({ shelf }) => Buffer.from(readCharacter(shelf.get(skeletonName).data).atlas).toString(),
    (error) => `\n${error.problems[0].code}\n\tindex`,
  );
}

test.for([
  ["hero-pro.json", ["hero-pma", "hero", "-hero-run"], "hero"],
  ["hero-pro.json", ["hero", "hero-pro-pma"], "hero-pro-pma"],
  ["hero.json", ["hero-pma", "other"], "hero-pma"],
  ["hero.json", ["-hero", "hero-pma"], "hero-pma"],
  ["heroine.json", ["hero", "-villain"], "hero"],
  ["hero.json", ["-a", "b", "b-pma"], "b"],
  ["hero-pro.json", ["-hero", "packed"], "packed"],
  ["skeletons/hero.json", ["atlases/hero", "atlases/other"], "atlases/hero"],
  ["hero_ske.json", ["boss_tex", "hero_tex"], "hero_tex"],
  ["heroine.json", ["hero", "villain"], "AMBIGUOUS_ATLAS"],
  ["hero.json", ["-a", "-b"], "MISSING_ATLAS"],
  ["blue/hero.json", ["-blue/hero", "red/hero"], "MISSING_REGION"],
])("%s among %j gives %s", async ([skeletonName, atlases, expected]) => {
  expect(await atlasChosen(skeletonName, atlases)).toContain(`\n${expected}\n\tindex`);
});

test("a skeleton whose atlas was forgotten does not take that of another export", async () => {
  const knight = {
    "knight/a.json": skeleton(),
    "knight/a.atlas": NEW_ATLAS,
    "knight/hero.png": png(),
  };
  await expect(served(folderOf({ ...knight, "orc/a.json": skeleton() }))).rejects.toMatchObject({
    problems: [{ file: "orc/a.json", code: "MISSING_ATLAS" }],
  });
});
