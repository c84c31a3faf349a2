// The projects themselves are installed, built and played in test/packaging.
import { readdir, readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../../../test/packaging/support/projects.ts";
import { runRask } from "../../../test/support/rask-command.ts";

async function init(context, args, files = {}) {
  const cwd = await scratchFolder(context);
  await writeFiles(cwd, files);
  const read = (name) => readFile(join(cwd, name), "utf8");
  return { cwd, read, ...(await runRask(context, ["init", ...args], { cwd })) };
}

describe.concurrent("rask init", () => {
  test("from git, the project has the one package, under a name that npm takes", async (context) => {
    const from = "git+https://example.invalid/rask.git";
    const { read, stdout } = await init(context, [
      "My Game!",
      "--template",
      "cards",
      "--from",
      from,
    ]);
    const manifest = await read("My Game!/package.json");
    expect(JSON.parse(manifest)).toMatchObject({ name: "my-game", dependencies: { rask: from } });
    expect(manifest).not.toContain("@rask");
    expect(await read("My Game!/src/page/main.tsx")).toContain('from "rask/react"');
    expect(await read("My Game!/.gitignore")).toContain("node_modules");
    expect(stdout).toContain('cd "My Game!"');
  });

  test("from tarballs, it takes the newest of each, and names one that is missing", async (context) => {
    const names = [
      "cli-0.9.0",
      "cli-0.10.0",
      "client-1.0.0",
      "server-1.0.0",
      "testing-1.0.0",
      "webrtc-1.0.0",
    ];
    const files = Object.fromEntries(names.map((name) => [`packed/rask-${name}.tgz`, ""]));
    const { cwd, read } = await init(context, ["game", "--from", "packed"], files);
    const { dependencies } = JSON.parse(await read("game/package.json"));
    expect(dependencies["@rask/cli"]).toBe(`file:${join(cwd, "packed/rask-cli-0.10.0.tgz")}`);

    const cards = await init(context, ["game", "--from", "packed", "--template", "cards"], files);
    expect(cards.stderr).toContain("has no tarball of @rask/react");
    expect(await readdir(cards.cwd)).toEqual(["packed"]);
  });

  test("writes beside other files", async (context) => {
    const { status, read } = await init(context, [".", "--from", "npm"], {
      "src/notes.txt": "mine",
    });
    expect([status, await read("src/notes.txt")]).toEqual([0, "mine"]);
    expect(await read("src/game.ts")).toContain("@rask/client");
  });

  test.for([
    ["game/src/server.ts", "src/server.ts."],
    ["game/src", "src/game.ts"],
    ["game", "package.json"],
  ])("writes nothing if %s is in the way", async ([path, named], context) => {
    const { cwd, status, stderr, read } = await init(context, ["game", "--from", "npm"], {
      [path]: "mine",
    });
    expect([status, stderr]).toEqual([1, expect.stringContaining(named)]);
    expect(await read(path)).toBe("mine");
    expect(await readdir(cwd, { recursive: true })).toHaveLength(path.split("/").length);
  });

  test("writes through no link", async (context) => {
    const cwd = await scratchFolder(context);
    await symlink("elsewhere", join(cwd, "README.md"));
    expect((await runRask(context, ["init", ".", "--from", "npm"], { cwd })).status).toBe(1);
    expect(await readdir(cwd)).toEqual(["README.md"]);
  });

  test.for([
    [[], "cannot tell where it came from. Add --from"],
    [["--from", "nowhere"], "tarballs were not found"],
    [["--template", "chess"], "action, cards"],
  ])("with %j it says what is wrong", async ([args, fault], context) => {
    const { cwd, status, stderr } = await init(context, ["game", ...args]);
    expect([status, stderr, await readdir(cwd)]).toEqual([1, expect.stringContaining(fault), []]);
  });
});
