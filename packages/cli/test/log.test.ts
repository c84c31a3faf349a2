import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { createLogger } from "../src/serve/log.ts";

test("a log that nobody reads stays bounded, and later says what it dropped", async () => {
  const stream = new PassThrough();
  const logger = createLogger("info", stream);
  for (let line = 0; line < 200; line++) logger.info({}, "x".repeat(100_000));
  expect(stream.writableLength).toBeLessThan(5_000_000);

  let text = "";
  stream.on("data", (chunk) => (text += chunk));
  await expect.poll(() => text.includes("dropped")).toBe(true);
  const lines = text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.length - 1 + lines.at(-1).lines).toBe(200);
});
