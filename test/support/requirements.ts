import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TestContext } from "vitest";

/** Finds a program by a setting or on PATH. Without it the test skips, or fails under CI. */
export function requireProgram(context: TestContext, setting: string, ...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[setting] || candidates.find((path) => existsSync(path));
  if (found) return found;
  return lacks(context, `${names[0]} is not on PATH. Install it, or set ${setting} to its path.`);
}

export function requireFirefox(context: TestContext): string {
  return requireProgram(context, "FIREFOX", "firefox-esr", "firefox");
}

/** Skips the test, or fails it under CI. */
export function lacks(context: TestContext, reason: string): never {
  if (process.env.CI === "true") throw new Error(reason);
  return skip(context, reason);
}

/** A path in the optional folder of outside samples beside the checkout. Skips without it. */
export function requireSamples(context: TestContext, path: string): string {
  const full = fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));
  return existsSync(full) ? full : skip(context, `../shared/${path} is not beside the checkout.`);
}

function skip(context: TestContext, reason: string): never {
  // The default reporter counts skipped tests but does not say why.
  console.warn(`Skipped "${context.task.name}": ${reason}`);
  return context.skip(reason);
}
