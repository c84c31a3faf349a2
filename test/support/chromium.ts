import { type Browser, chromium } from "playwright-core";
import type { TestContext } from "vitest";
import { requireProgram } from "./requirements.ts";

/** Starts a headless Chromium that ends with the test. */
export async function launchChromium(context: TestContext, args: string[] = []): Promise<Browser> {
  const browser = await chromium.launch({
    executablePath: requireProgram(context, "CHROMIUM", "chromium", "chromium-browser"),
    args: [
      "--disable-gpu",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--allow-loopback-in-peer-connection",
      "--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter",
      ...args,
    ],
  });
  context.onTestFinished(() => browser.close());
  return browser;
}
