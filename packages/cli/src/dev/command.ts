import type { Command } from "commander";
import { serverCommand } from "../serve/command.ts";

export function devCommand(): Command {
  return serverCommand(
    "dev",
    "serve, with the inspector, and put each save of the rules into the running rooms",
    async () => (await import("./dev.ts")).dev,
  );
}
