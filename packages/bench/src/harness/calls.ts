export interface Call {
  readonly name: string;
  readonly args: unknown[];
}

export type Answer = { readonly value: unknown } | { readonly error: string };

/** Lets the parent process call these functions, one at a time. Ends when the parent does. */
export function answerCalls(functions: object): void {
  const table = functions as Record<string, (...args: unknown[]) => unknown>;
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ name, args }: Call) => {
    let answer: Answer;
    try {
      answer = { value: await table[name]!(...args) };
    } catch (error) {
      answer = { error: error instanceof Error ? error.stack! : String(error) };
    }
    process.send!(answer);
  });
}
