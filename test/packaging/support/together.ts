// Runs the files of one page side by side, as a reader would in several terminals.
import { expect } from "vitest";
import { start } from "./commands.ts";
import { writeFiles } from "./projects.ts";

// Runs a file to its last line, and then says what keeps the process alive, if anything does.
const RUNNER = `await import("./" + process.argv[2]);
  console.log("@end");
  const report = () => console.log("@alive", process.getActiveResourcesInfo().join());
  setInterval(report, 100).unref();`;
const REPORTS = 5;

/** Each must reach its last line. Only one that has a socket, a server or a client, may then run on. */
export async function runTogether(context, folder, names, env, timeoutMs = 20_000) {
  await writeFiles(folder, { "runner.mjs": RUNNER });
  const started = [];
  for (const name of names) {
    const program = start(folder, ["node", "runner.mjs", name], env);
    context.onTestFinished(program.stop);
    started.push([name, program]);
    const hasEnded = () => program.status !== undefined;
    const reports = () => program.stdout.match(/^@alive.*\n/gm) ?? [];
    await expect
      .poll(() => hasEnded() || program.stdout.includes("@end"), {
        message: `${name} did not reach its end`,
        timeout: timeoutMs,
      })
      .toBe(true);
    await expect.poll(() => hasEnded() || reports().length >= REPORTS).toBe(true);
    if (!hasEnded())
      expect(reports().at(-1), `${name} keeps running, and has no socket`).toMatch(/TCP/);
  }
  for (const [name, { status = 0, stderr }] of started) {
    expect({ status, stderr }, `${name}: ${stderr}`).toEqual({ status: 0, stderr: "" });
  }
}
