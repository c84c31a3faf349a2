import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test.for(["typed-game.ts", "typed-kinds.ts", "../../packages/react/test/typed-hooks.ts"])(
  "in %s, only the wrong names and values fail to compile",
  (name) => {
    const { options } = ts.getParsedCommandLineOfConfigFile(
      path("../../packages/client/tsconfig.json"),
      {},
      ts.sys,
    );
    const program = ts.createProgram([path(name)], options);
    const file = program.getSourceFile(path(name));
    const problems = ts.getPreEmitDiagnostics(program, file).map(({ start, messageText }) => {
      const { line } = file.getLineAndCharacterOfPosition(start ?? 0);
      return `line ${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
    });
    expect(problems).toEqual([]);
  },
);
