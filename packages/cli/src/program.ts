import { readFileSync } from "node:fs";
import { Command } from "commander";
import { devCommand } from "./dev/command.ts";
import { initCommand } from "./init/command.ts";
import { inspectCommand } from "./inspect.ts";
import { loadtestCommand } from "./loadtest/command.ts";
import { serveCommand } from "./serve/command.ts";

export function createProgram(): Command {
  const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
  const program = new Command("rask")
    .description("Start, develop and serve a Rask game, check its files, or put it under load.")
    .version((JSON.parse(manifest) as { version: string }).version)
    .showHelpAfterError("(add --help to see the flags)")
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) });
  const commands = [
    initCommand(),
    devCommand(),
    serveCommand(),
    inspectCommand(),
    loadtestCommand(),
  ];
  for (const command of commands) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  return program;
}

/** Commander quotes what it refuses, and a misspelt flag may carry a token or a password. */
function withoutSecrets(text: string): string {
  return text.replace(/(unknown option '[^=\n]*)=.*'/, "$1'").replace(/:\/\/.*@/g, "://***@");
}
