import { escapeControls } from "@rask/resource-formats";
import { type InspectedResource, type Inspection, inspectResources } from "@rask/server";
import { Command } from "commander";
import { CommandError } from "./command-error.ts";
import { repeated } from "./flag-values.ts";
import { asJson, describeSaves, inspectSaves, saveFilesAt } from "./inspect-saves.ts";

interface InspectFlags {
  all?: true;
  ignore?: string[];
  json?: true;
}

/** `rask inspect`: what a server would make of these files and folders. */
export function inspectCommand(): Command {
  return new Command("inspect")
    .description(
      "print each resource's id, type, size and facts, what a save holds, or why a file is refused",
    )
    .argument("<FILE...>", "files, resource folders, saves, or a --store folder")
    .option("--all", "take every file, as rask serve --all does")
    .option("--ignore <GLOB>", "with --all, pass over these files; can repeat", repeated)
    .option("--json", "print one JSON object: resources, problems, warnings and skipped files")
    .addHelpText("after", "\nThe exit status is 1 if a file is refused.")
    .action(async (paths: string[], options: InspectFlags, command: Command) => {
      const { all, ignore } = options;
      if (ignore && !all) throw new CommandError("--ignore needs --all too.");
      const saveFiles = await Promise.all(paths.map(saveFilesAt));
      const hasSaves = saveFiles.some(Boolean);
      if (hasSaves && saveFiles.includes(undefined)) {
        throw new CommandError("Inspect saves and resources in separate calls.");
      }
      const inspection = hasSaves
        ? await inspectSaves(saveFiles.flatMap((files) => files!))
        : await inspectResources(all ? paths.map((folder) => ({ folder, ignore })) : paths);
      const inWords = (): string[] =>
        "saves" in inspection ? describeSaves(inspection) : describe(inspection);
      const lines = options.json ? JSON.stringify(inspection, asJson, 2).split("\n") : inWords();
      // The escapes are JSON's own, so they change no value there.
      command.configureOutput().writeOut!(`${lines.map(escapeControls).join("\n")}\n`);
      if (inspection.problems.length > 0) process.exitCode = 1;
    });
}

function describe({ resources, problems, skipped, warnings = [] }: Inspection): string[] {
  const count = `${resources.length} ${resources.length === 1 ? "resource" : "resources"}`;
  return [
    ...(resources.length > 0 ? [row("ID", "TYPE", "BYTES", "FILE")] : []),
    ...resources.map((one) => row(one.id, one.typeName, one.size, one.file + factsOf(one))),
    ...skipped.map((file) => `skipped  ${file}`),
    ...warnings.map(({ file, code, message }) => `warning  ${file}: ${message} [${code}]`),
    ...problems.map(({ file, code, message }) => `refused  ${file}: ${message} [${code}]`),
    `${count}, ${skipped.length} skipped, ${problems.length} refused`,
  ];
}

function row(id: number | string, type: string, size: number | string, rest: string): string {
  return [String(id).padStart(10), type.padEnd(9), String(size).padStart(9), rest].join("  ");
}

function factsOf({ typeName, facts }: InspectedResource): string {
  let parts: unknown[];
  if (typeName === "texture") {
    const color = `${facts.bitDepth}-bit ${facts.colorType}`;
    parts = [`${facts.width}x${facts.height}`, color, facts.interlaced && "interlaced"];
  } else if (typeName === "sound") {
    const seconds = `${Number(facts.durationSeconds).toFixed(2)} s`;
    const channels = facts.channels === 1 ? "mono" : "stereo";
    parts = [seconds, `${facts.sampleRate} Hz`, channels, facts.truncated && "cut short"];
  } else {
    parts = Object.entries(facts).map(([name, value]) => {
      const text = Array.isArray(value) ? `[${value.join(", ")}]` : value;
      return `${name === "spineVersion" ? "Spine" : name} ${text}`;
    });
  }
  return parts.length > 0 ? `  (${parts.filter(Boolean).join(", ")})` : "";
}
