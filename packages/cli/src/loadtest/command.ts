import { Command, Option } from "commander";
import { CommandError } from "../command-error.ts";
import { someText, wholeNumber } from "../flag-values.ts";
import type { LoadtestFlags } from "./loadtest.ts";

export function loadtestCommand(): Command {
  return new Command("loadtest")
    .description("play bots against a server of yours, and report how it held up")
    .argument("<URL>", "ws://HOST:PORT for any free seats, or with a room's name as its path")
    .option("--clients <N>", "how many bots play", wholeNumber(1, 10_000), 10)
    .option("--seconds <N>", "how long the run lasts, joining included", wholeNumber(1, 86_400), 10)
    .option("--game <FILE>", "a module that exports `game`, or the file of serve --game", someText)
    .addOption(new Option("--token <TOKEN>", "what every bot logs in with").env("RASK_TOKEN"))
    .option("--datagrams", "use the WebRTC lane if the server offers it")
    .option("--json", "print the report as one JSON object")
    .addHelpText("after", "\nThe exit status is 1 unless every bot joined and stayed.")
    .action(async (url: string, flags: LoadtestFlags) => {
      checkUrl(url);
      const { loadtest } = await import("./loadtest.ts");
      if (!(await loadtest(url, flags))) process.exitCode = 1;
    });
}

function checkUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^wss?:$/.test(url.protocol)) {
    throw new CommandError("URL must start with ws:// or wss://, as `rask serve` prints it.");
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new CommandError("URL must have no password, ? or #. A token goes in RASK_TOKEN.");
  }
}
