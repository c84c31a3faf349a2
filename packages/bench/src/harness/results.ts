import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus, release, type } from "node:os";
import type { Report } from "./report.ts";
import type { Settings } from "./settings.ts";
import { BENCH_HOME } from "./worker.ts";

export const RESULTS_FOLDER = new URL("results/", BENCH_HOME);
const FILE = new URL("results.json", RESULTS_FOLDER);

export interface Result extends Pick<Report, "tables" | "targets" | "notes"> {
  readonly date: string;
  readonly machine: string;
  /** Shortened, partial or profiled. */
  readonly trial: boolean;
}

export function describeMachine(): string {
  return `${cpus().length} × ${cpus()[0]?.model}, ${type()} ${release()}, Node ${process.version}`;
}

export function readResults(): Record<string, Result | undefined> {
  return existsSync(FILE) ? JSON.parse(readFileSync(FILE, "utf8")) : {};
}

/** Replaces this benchmark's last result, and keeps the others. */
export function saveResult(name: string, report: Report, settings: Settings): void {
  const { tables, targets, notes } = report;
  const trial = settings.quick || settings.profile || settings.only.length > 0;
  const date = new Date().toISOString();
  const result: Result = { date, machine: describeMachine(), trial, tables, targets, notes };
  mkdirSync(RESULTS_FOLDER, { recursive: true });
  writeFileSync(FILE, JSON.stringify({ ...readResults(), [name]: result }, null, 2));
}
