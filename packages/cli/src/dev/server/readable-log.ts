import { inspect } from "node:util";
import type { Logger } from "@rask/server";
import { describeFailure } from "../../command-error.ts";
import { LOG_LEVELS } from "../../serve/flags.ts";

/** The log as lines for a person, on stderr. `inspect` keeps players' text from steering the terminal. */
export function readableLogger(lowest: string): Logger {
  const at =
    (level: keyof Logger): Logger["info"] =>
    ({ err, ...fields }: { err?: unknown; code?: unknown }, message) => {
      // Each reload closes every connection.
      if (fields.code === "SHUTDOWN") return;
      if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(lowest)) return;
      const details = Object.entries(fields)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => ` ${name}=${inspect(value, { breakLength: Infinity })}`);
      const cause = err === undefined ? "" : `\n${describeFailure(err).replace(CONTROLS, "?")}`;
      process.stderr.write(`${level}: ${message}${details.join("")}${cause}\n`);
    };
  return { debug: at("debug"), info: at("info"), warn: at("warn"), error: at("error") };
}

const CONTROLS = /[^\P{Cc}\n]/gu;
