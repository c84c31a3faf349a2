// Firefox and WebKitGTK, for scripts of `runIsolated`. They end with the script.
import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "puppeteer-core";

const DRIVER_PORT = 4444;

/** Returns the condition's first true result. An exception counts as not yet. */
export async function until(condition, timeoutMs = 40_000) {
  let cause;
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(50)) {
    const result = await (async () => condition())().catch((error) => void (cause = error));
    if (result) return result;
  }
  throw new Error(`Never true: ${condition}`, { cause });
}

/** Each opens a URL, and returns a function that evaluates an expression in that page. */
export const BROWSERS = {
  async firefox({ firefox }, url) {
    const browser = await launch({ browser: "firefox", executablePath: firefox });
    const page = await browser.newPage();
    await page.goto(url);
    return (expression) => page.evaluate(expression);
  },

  async webkit({ xvfb, driver }, url) {
    // Its own sandbox needs namespaces that it cannot make in this one.
    const env = { ...process.env, WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1" };
    spawn(xvfb, ["-a", driver, `--port=${DRIVER_PORT}`], { env, stdio: "ignore" });
    async function post(path, body) {
      const init = { method: "POST", body: JSON.stringify(body) };
      const response = await fetch(`http://127.0.0.1:${DRIVER_PORT}/session${path}`, init);
      const { value } = await response.json();
      if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
      return value;
    }
    const { sessionId } = await until(() => post("", { capabilities: {} }));
    await post(`/${sessionId}/url`, { url });
    return (expression) =>
      post(`/${sessionId}/execute/sync`, { script: `return ${expression}`, args: [] });
  },
};
