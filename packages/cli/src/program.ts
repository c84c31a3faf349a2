import { readFileSync } from "node:fs";
import { Command } from "commander";
import { inspectCommand } from "./inspect.ts";
import { loadtestCommand } from "./loadtest/command.ts";
import { serveCommand } from "./serve/command.ts";

export function createProgram(): Command {
  const manifest = readFileSync(new URL("../package.json", import.meta.url), "utf8");
  const program = new Command("rask")
    .description("Serve a Rask game, inspect its resources, or put a server under load.")
    .version((JSON.parse(manifest) as { version: string }).version)
    .showHelpAfterError("(add --help to see the flags)")
    .configureOutput({ outputError: (text, write) => write(withoutSecrets(text)) });
  for (const command of [serveCommand(), inspectCommand(), loadtestCommand()]) {
    program.addCommand(command.copyInheritedSettings(program));
  }
  return program;
}

/** Commander quotes what it refuses, and a misspelt flag may carry a token or a password. */
function withoutSecrets(text: string): string {
  return text.replace(/(unknown option '[^=\n]*)=.*'/, "$1'").replace(/:\/\/.*@/g, "://***@");
}
