import { stat } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { codeOf, CommandError, describeFailure } from "./command-error.ts";

export type Exports = Readonly<Record<string, unknown>>;

export async function checkGameFile(file: string): Promise<void> {
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) throw new CommandError(`--game: there is no file ${file}.`);
}

/** Imports the file of `--game`, whether it is ESM or CommonJS. */
export async function importGameModule(file: string): Promise<Exports> {
  await checkGameFile(file);
  try {
    const exports = (await import(pathToFileURL(file).href)) as Exports;
    // A compiler's CommonJS output keeps its exports one level down.
    const inner = exports.default as Exports | undefined;
    return inner?.__esModule ? inner : exports;
  } catch (error) {
    throw new CommandError(`--game: ${file} could not be loaded. ${explain(error)}`, {
      cause: error,
    });
  }
}

function explain(error: unknown): string {
  const code = codeOf(error);
  if (code === "ERR_UNKNOWN_FILE_EXTENSION") {
    return "For TypeScript, use rask dev, compile it first, or install tsx and set NODE_OPTIONS=--import=tsx.";
  }
  if (code === "ERR_MODULE_NOT_FOUND" || (error as Error | undefined)?.name === "TransformError") {
    return (error as Error).message;
  }
  // The frames inside Node's loader say nothing about the game.
  return describeFailure(error).replace(/\n +at .*\bnode:internal.*/g, "");
}

export function isPlainObject(value: unknown): value is Exports {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
