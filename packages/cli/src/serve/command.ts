import { Command } from "commander";
import { CommandError } from "../command-error.ts";
import { someText } from "../flag-values.ts";
import { addServeFlags, checkServeFlags, type ServeFlags } from "./flags.ts";

export function serveCommand(): Command {
  return addServeFlags(new Command("serve"))
    .description("run a game server, and print its address")
    .argument("[DIR]", "a folder of resources to deliver to every client", someText)
    .addHelpText("after", "\nDIR and flags override the options of --game.")
    .action(async (folder: string | undefined, flags: ServeFlags) => {
      // It would be quoted as a missing folder, with any password in it.
      if (folder?.includes("://"))
        throw new CommandError("DIR is a URL. Is a flag missing before it?");
      checkServeFlags(flags);
      const { serve } = await import("./serve.ts");
      await serve(folder, flags);
    });
}
