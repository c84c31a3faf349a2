import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { describeMachine } from "./machine.ts";
import type { Report } from "./report.ts";
import { BENCH_HOME } from "./worker.ts";

export const RESULTS_FOLDER = new URL("results/", BENCH_HOME);
const FILE = new URL("results.json", RESULTS_FOLDER);

export interface Result extends Pick<Report, "tables" | "targets" | "notes"> {
  readonly date: string;
  readonly machine: string;
  /** Quick, partial, profiled, or taken on a busy machine. */
  readonly trial: boolean;
}

export function readResults(): Record<string, Result | undefined> {
  return existsSync(FILE) ? JSON.parse(readFileSync(FILE, "utf8")) : {};
}

/** Replaces this benchmark's last result, and keeps the others. */
export function saveResult(name: string, report: Report, trial: boolean): void {
  const { tables, targets, notes } = report;
  const date = new Date().toISOString();
  const result: Result = { date, machine: describeMachine(), trial, tables, targets, notes };
  mkdirSync(RESULTS_FOLDER, { recursive: true });
  writeFileSync(FILE, JSON.stringify({ ...readResults(), [name]: result }, null, 2));
}
