import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const cwd = fileURLToPath(new URL(".", import.meta.url));
const node = (...args) =>
  promisify(execFile)(process.execPath, ["--import", "tsx", ...args], { cwd, timeout: 50_000 });

test("lanes closed at any stage are freed, and the process exits by itself", async () => {
  const { stdout } = await node("--expose-gc", "churn.ts", "10");
  expect(stdout).toBe("100 of 100 lanes freed\n");
});

test("a transport without lanes does not keep the process alive", async () => {
  const program = `
    import { webrtc } from "../src/server.ts";
    console.log(webrtc({ host: "127.0.0.1" }).port > 0);`;
  expect((await node("--input-type=module", "--eval", program)).stdout).toBe("true\n");
});

test.for(["server", "client"])(
  "without the addon, %s imports and webrtc() says why it fails",
  async (end) => {
    const program = `
    import { webrtc } from "../src/${end}.ts";
    try { webrtc({ host: "127.0.0.1" }); } catch (error) { console.log(error.code); }`;
    const { stdout } = await node("--no-addons", "--input-type=module", "--eval", program);
    expect(stdout).toBe("ADDON_UNAVAILABLE\n");
  },
);
