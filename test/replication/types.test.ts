import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("a wrong name or value fails to compile, and the right ones compile", () => {
  const { options } = ts.getParsedCommandLineOfConfigFile(
    path("../../packages/client/tsconfig.json"),
    {},
    ts.sys,
  );
  const program = ts.createProgram([path("typed-game.ts")], options);
  const file = program.getSourceFile(path("typed-game.ts"));
  const problems = ts.getPreEmitDiagnostics(program, file).map(({ start, messageText }) => {
    const { line } = file.getLineAndCharacterOfPosition(start ?? 0);
    return `line ${line + 1}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
  });
  expect(problems).toEqual([]);
});
