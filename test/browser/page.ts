import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "../support/chromium.ts";

/** A name that Chromium maps to loopback. Its pages are no secure context, as on a LAN. */
export const INSECURE_HOST = "game.test";

const { outputFiles } = await build({
  stdin: {
    contents: `export * from "./client/src/index.ts"; export { webrtc } from "./webrtc/src/browser.ts";`,
    resolveDir: fileURLToPath(new URL("../../packages", import.meta.url)),
  },
  bundle: true,
  write: false,
  globalName: "rask",
});

/** The client as the global `rask`. */
export const bundle = outputFiles[0].text;

/** Opens a page that has the client as `rask`, and fails the test if the page throws. */
export async function openPage(context, host = "127.0.0.1") {
  const browser = await launchChromium(context, [
    `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1`,
    "--no-proxy-server",
  ]);
  const http = createServer((_, response) => {
    response.setHeader("content-type", "text/html; charset=utf-8");
    response.end(`<script>${bundle}</script>`);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  context.onTestFinished(() => http.close().closeAllConnections());
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  context.onTestFinished(() => context.expect(errors).toEqual([]));
  await page.goto(`http://${host}:${http.address().port}`);
  return page;
}
