// Demo pages in Chromium, observed through what they draw.
import { expect } from "vitest";
import { launchChromium } from "../../../test/support/chromium.ts";
import { WIDTH } from "../src/game.ts";

/** Returns a function that opens a player's page. A fault in any page fails the test. */
export async function pagesOn(context, url) {
  const browser = await launchChromium(context);
  const errors = [];
  context.onTestFinished(() => expect(errors).toEqual([]));
  return async (query, { until = playing, ...options } = {}) => {
    // A small window keeps drawing without a GPU cheap.
    const page = await browser.newPage({ viewport: { width: 400, height: 300 }, ...options });
    page.on("pageerror", (error) => errors.push(error));
    page.on("console", (line) => {
      // The browser itself logs each attempt to reach a server that a test stops and starts.
      if (line.type() === "error" && !/net::ERR_CONN|^WebSocket connection/.test(line.text()))
        errors.push(line.text());
    });
    await page.addInitScript(watchPage);
    await page.goto(`${url}?${query}`);
    await until(page);
    return page;
  };
}

export const playing = (page) => page.waitForFunction(() => Object.keys(window.labels).length > 0);

/** Runs in the page. It notes where each label was last drawn, and counts sounds. */
function watchPage() {
  Object.assign(window, { labels: {}, soundsPlayed: 0 });
  // Without a GPU, drawing at the screen's rate takes a core for each page.
  const request = requestAnimationFrame;
  const afterFrames = (count, draw) =>
    request((atMs) => (count > 1 ? afterFrames(count - 1, draw) : draw(atMs)));
  window.requestAnimationFrame = (draw) => afterFrames(4, draw);
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...more) {
    const half = this.measureText(text).width / 2;
    const inWindow = (x) => this.getTransform().transformPoint({ x, y }).toJSON();
    window.labels[text] = { x, y, start: inWindow(x - half), end: inWindow(x + half) };
    fillText.call(this, text, x, y, ...more);
  };
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function () {
    if (this.buffer?.duration > 0) window.soundsPlayed++;
    start.call(this);
  };
}

export const labelIn = (page, text) => page.evaluate((text) => window.labels[text], text);

/** What the page shows, more than faintly, in front of a point of the canvas. */
export const coversOf = (page, point) =>
  page.evaluate(({ x, y }) => {
    const covers = [...document.querySelectorAll("#board, #log li")].filter((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const { opacity, filter } = getComputedStyle(element);
      const shown = opacity * (/opacity\((.*)\)/.exec(filter)?.[1] ?? 1);
      return shown > 0.3 && x > left && x < right && y > top && y < bottom;
    });
    return covers.map((element) => element.textContent);
  }, point);

export const foxIn = (page, name) =>
  page.evaluate((name) => {
    const fox = [...window.client.entities.fox.values()].find((each) => each.name === name);
    return fox && { ...fox, id: fox.id, owner: fox.owner };
  }, name);

/** Walks towards the middle until the watcher has drawn the fox 80 pixels further that way. */
export async function walk(page, name, watcher) {
  await expect.poll(() => labelIn(watcher, name)).toBeDefined();
  const { x } = await labelIn(watcher, name);
  const [key, sign] = x < WIDTH / 2 ? ["ArrowRight", 1] : ["KeyA", -1];
  await page.keyboard.down(key);
  await expect.poll(async () => sign * ((await labelIn(watcher, name)).x - x)).toBeGreaterThan(80);
  await page.keyboard.up(key);
}
