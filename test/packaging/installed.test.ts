import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { run } from "./support/commands.ts";
import { testMainJob } from "./support/main-job.ts";
import { pageOf } from "./support/pages.ts";
import { install, scratchFolder, writeFiles } from "./support/projects.ts";

testMainJob("@rask", () => inject("project"));

test("every @rask package in the project came from its tarball", async () => {
  const lock = JSON.parse(await readFile(join(inject("project"), "package-lock.json"), "utf8"));
  const sources = Object.entries(lock.packages)
    .filter(([path]) => /node_modules\/@?rask\b/.test(path))
    .map(([, { resolved }]) => resolved);
  expect(sources).toEqual(
    Object.keys(inject("tarballs")).map(() => expect.stringMatching(/^file:/)),
  );
});

test("the loss detector installs and works alone", async (context) => {
  const folder = await scratchFolder(context);
  await install(folder, [inject("tarballs")["loss-detector"]]);
  const modules = join(folder, "node_modules");
  expect((await readdir(modules)).filter((name) => name[0] !== ".")).toEqual(["@rask"]);
  expect(await readdir(join(modules, "@rask"))).toEqual(["loss-detector"]);

  const [example] = pageOf("packages/loss-detector/README.md").programs;
  await writeFiles(folder, { "main.js": example.text });
  expect(await run(folder, ["node", "main.js"])).toBe("got: one\ngot: three\nlost: two\n");
});

test.for([
  ["connection", "RaskError", 'errorOfClose(1000, "")'],
  ["replication", "GameError", 'encodeEvent(new inner.Schema(), "none")'],
])("the entries of %s share one %s in CJS", async ([id, name, failing]) => {
  const program = `for (const end of ["client", "server"]) {
    const inner = require("@rask/${id}/internal-" + end);
    try {
      throw inner.${failing};
    } catch (error) {
      console.log(error instanceof require("@rask/${id}").${name});
    }
  }`;
  const command = ["node", "--input-type=commonjs", "-e", program];
  expect(await run(inject("project"), command, { env: { FORCE_COLOR: "0" } })).toBe("true\ntrue\n");
});
