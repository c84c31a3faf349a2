import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { join } from "../../../test/support/real-game.ts";
import { game } from "../src/game.ts";
import { DEFAULT_PORT } from "../src/server/start-demo.ts";
import { pagesOn, walk } from "./pages.ts";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Runs the script as `npm start` does for a user who stands in packages/demo. */
function start(context, args, nodeFlags = []) {
  const child = spawn(process.execPath, [...nodeFlags, "scripts/demo.mjs", ...args], {
    cwd: path("../../.."),
    env: { ...process.env, npm_lifecycle_event: "start", INIT_CWD: path("..") },
  });
  context.onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  return {
    child,
    ended: once(child, "close").then(([status]) => ({ status, output })),
    async url() {
      await expect.poll(() => output).toContain("Ctrl-C");
      return new URL(/http:\S+/.exec(output)[0]);
    },
  };
}

test("it passes a busy default port, takes a relative folder, and stops cleanly", async (context) => {
  const occupant = createServer().listen(DEFAULT_PORT, "127.0.0.1");
  context.onTestFinished(() => void occupant.close());
  // If this fails, the port is busy already.
  await once(occupant, "listening").catch(() => {});

  const demo = start(context, ["assets/fox"]);
  const url = await demo.url();
  expect(url.hostname).toBe("127.0.0.1");
  expect(Number(url.port)).not.toBe(DEFAULT_PORT);
  expect(await (await fetch(url)).text()).toContain("<title>Rask demo</title>");
  expect((await fetch(new URL("server.js", url))).status).toBe(404);

  const client = await join(context, `ws://${url.host}`, { game });
  await client.loaded();
  expect(Array.from(client.resources.values(), ({ name }) => name).sort()).toEqual([
    "fox.atlas",
    "fox.json",
    "fox.png",
  ]);

  const closed = new Promise((resolve) => client.on("close", resolve));
  demo.child.kill("SIGINT");
  expect((await closed).code).toBe("SHUTDOWN");
  expect((await demo.ended).status).toBe(0);
});

test("where the addon cannot load, it says so and plays over the WebSocket", async (context) => {
  const demo = start(context, ["--port", "0"], ["--no-addons"]);
  const open = await pagesOn(context, (await demo.url()).href);
  const page = await open("name=Ann");
  await walk(page, "Ann", page);
  expect(await page.textContent("#lane-note")).toContain("WebRTC could not start");
  demo.child.kill("SIGTERM");
  expect((await demo.ended).output).toContain("addon cannot load");
});

test.for([
  [["nowhere", "--port", "0"], /nowhere/],
  [["--port", "eighty"], /--port takes a whole number/],
  [["--prot", "1"], /Unknown option '--prot'.*Usage: npm start/s],
])("%j is refused with a reason", async ([args, reason], context) => {
  const { status, output } = await start(context, args).ended;
  expect(status).toBe(1);
  expect(output).toMatch(reason);
  expect(output).not.toMatch(/^\s+at /m);
});
