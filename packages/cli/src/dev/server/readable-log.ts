import { inspect } from "node:util";
import { escapeControls } from "@rask/resource-formats";
import type { Logger } from "@rask/server";
import { describeFailure } from "../../command-error.ts";
import { LOG_LEVELS } from "../../serve/flags.ts";

const MAX_COUNTED_ERRORS = 100;

/** The log as lines for a person, on stderr. Players' text cannot steer the terminal. */
export function readableLogger(lowest: string): Logger {
  const counts = new Map<string, number>();

  /** A listener may throw in every tick, so a repeat is told only at 10, 100 and so on. */
  function describe(error: unknown): string | undefined {
    const text = describeFailure(error).split("\n").map(escapeControls).join("\n");
    const count = (counts.get(text) ?? 0) + 1;
    if (counts.size === MAX_COUNTED_ERRORS) counts.clear();
    counts.set(text, count);
    if (count === 1) return `\n${text}`;
    return /^10+$/.test(`${count}`) ? `\n${text.split("\n")[0]} (${count} times)` : undefined;
  }

  const at =
    (level: keyof Logger): Logger["info"] =>
    ({ err, ...fields }: { err?: unknown; code?: unknown }, message) => {
      if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(lowest)) return;
      const cause = err === undefined ? "" : describe(err);
      // Each reload closes every connection.
      if (cause === undefined || fields.code === "SHUTDOWN") return;
      const details = Object.entries(fields)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => ` ${name}=${inspect(value, { breakLength: Infinity })}`);
      process.stderr.write(`${level}: ${message}${details.join("")}${cause}\n`);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}
