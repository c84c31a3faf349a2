import { Command, Option } from "commander";
import { someText } from "../flag-values.ts";
import type { InitFlags } from "./init.ts";

export function initCommand(): Command {
  return new Command("init")
    .description("write a new game's project")
    .argument("<DIR>", "a new folder, or one that has none of the project's files", someText)
    .addOption(
      new Option("--template <NAME>", "an action game on Phaser, or a card game on React")
        .choices(["action", "cards"])
        .default("action"),
    )
    .option(
      "--from <SOURCE>",
      'where it gets Rask: a git URL, a folder of tarballs, or "npm" (default: as this rask did)',
      someText,
    )
    .action(async (folder: string, flags: InitFlags) => {
      const { init } = await import("./init.ts");
      await init(folder, flags);
    });
}
