import { Command } from "commander";
import { CommandError } from "../command-error.ts";
import { someText } from "../flag-values.ts";
import { addServeFlags, checkServeFlags, type ServeFlags } from "./flags.ts";

type Run = (folder: string | undefined, flags: ServeFlags) => Promise<void>;

/** A command with the arguments of `rask serve`. Its code is loaded only when it runs. */
export function serverCommand(
  name: string,
  description: string,
  load: () => Promise<Run>,
): Command {
  return addServeFlags(new Command(name))
    .description(description)
    .argument("[DIR]", "a folder of resources to deliver to every client", someText)
    .addHelpText("after", "\nDIR and flags override the options of --game.")
    .action(async (folder: string | undefined, flags: ServeFlags) => {
      // It would be quoted as a missing folder, with any password in it.
      if (folder?.includes("://"))
        throw new CommandError("DIR is a URL. Is a flag missing before it?");
      checkServeFlags(flags);
      const run = await load();
      await run(folder, flags);
    });
}

export function serveCommand(): Command {
  const load = async (): Promise<Run> => (await import("./serve.ts")).serve;
  return serverCommand("serve", "run a game server, and print its address", load);
}
