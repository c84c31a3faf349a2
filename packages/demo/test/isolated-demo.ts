// The demo in Firefox. It runs in a network namespace, and tells what the page says of its lane.
import { spawnSync } from "node:child_process";
import { BROWSERS, until } from "../../../test/support/other-browsers.ts";
import { startDemo } from "../src/server/start-demo.ts";

export default async function run({ firefox, page, resources, host, visit, lane }) {
  const { address } = await startDemo({ page, resources, host, port: 0 });
  const evaluate = await BROWSERS.firefox({ firefox }, `http://${visit}:${address.port}/`);
  const textOf = (id) => evaluate(`document.getElementById("${id}").textContent`);
  await until(async () => (await textOf("lane")) === lane);
  const sockets = spawnSync("ss", ["-Hlntup"], { encoding: "utf8" }).stdout.split("\n");
  const own = sockets.filter((line) => line.includes(`pid=${process.pid},`));
  return { note: await textOf("lane-note"), bound: own.map((line) => line.split(/\s+/)[4]) };
}
