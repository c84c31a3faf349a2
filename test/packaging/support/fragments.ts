// Type-checks the manual's fragments, which use names that they do not define.
import { join } from "node:path";
import ts from "typescript";
import { writeFiles } from "./projects.ts";

const SOURCES = {
  server: ["createServer", "defineGame", "field"],
  client: ["connect", "listRooms", "watchRooms", "unpackCharacter"],
  "loss-detector": ["LossDetector", "SinglePeer"],
  netsim: [
    "createLink",
    "presets",
    "realClock",
    "simulateTransport",
    "simulateWebSocket",
    "VirtualClock",
  ],
  redis: ["redisCluster"],
  testing: ["createTestServer"],
};

// The game of a fragment is unknown, so any entity, event or field passes.
const KNOWN_NAMES = `
  ${Object.entries(SOURCES)
    .flatMap(([id, names]) =>
      names.map((name) => `declare const ${name}: typeof import("@rask/${id}").${name};`),
    )
    .join("\n")}
  type Loose<T> = { [Key in keyof T]: any };
  declare const server: import("@rask/server").Server;
  declare const room: Loose<import("@rask/server").Room>;
  declare const player: Loose<import("@rask/server").Player>;
  declare const client: Loose<import("@rask/client").Client>;
  declare const game: any;
  declare const Phaser: any;`;

// A name that is not defined, in its several forms, and a `return` outside a function.
const ALLOWED = [1108, 2304, 2552, 2582, 2593, 18004];

/** Returns what is wrong with each fragment. */
export async function checkFragments(folder, fragments) {
  const files = fragments.map(({ text }, n) => [`fragment-${n}.ts`, `${text}\nexport {};`]);
  await writeFiles(folder, { ...Object.fromEntries(files), "known.d.ts": KNOWN_NAMES });
  const paths = files.map(([name]) => join(folder, name));
  const program = ts.createProgram([...paths, join(folder, "known.d.ts")], {
    module: ts.ModuleKind.Preserve,
    target: ts.ScriptTarget.ES2022,
    typeRoots: [join(folder, "../node_modules/@types")],
  });
  const isAllowed = ({ code }, message) =>
    ALLOWED.includes(code) || /^Cannot find module '(?!@rask\/)/.test(message);
  return paths.map((path) => {
    const file = program.getSourceFile(path);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
      .map((found) => [found, ts.flattenDiagnosticMessageText(found.messageText, "\n")])
      .filter(([found, message]) => !isAllowed(found, message))
      .map(([{ start }, message]) => {
        const { line } = file.getLineAndCharacterOfPosition(start);
        return `${file.text.split("\n")[line].trim()}: ${message}`;
      });
  });
}
