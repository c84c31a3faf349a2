import { cpus, release, type } from "node:os";

export function describeMachine(): string {
  return `${cpus().length} × ${cpus()[0]?.model}, ${type()} ${release()}, Node ${process.version}`;
}

function readTimes(): { idle: number; atMs: number } {
  return { idle: cpus().reduce((sum, { times }) => sum + times.idle, 0), atMs: performance.now() };
}

/** Returns a function that tells what share of all processors has been in use since. */
export function watchMachine(): () => number {
  const first = readTimes();
  return () => {
    const last = readTimes();
    return Math.max(0, 1 - (last.idle - first.idle) / (cpus().length * (last.atMs - first.atMs)));
  };
}
