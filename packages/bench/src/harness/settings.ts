import type { Report } from "./report.ts";

export interface Settings {
  /** A trial run, too short for its figures to be published. */
  readonly quick: boolean;
  readonly rounds: number;
  /** How long each run is measured, if not as the benchmark has it. */
  readonly seconds: number | undefined;
  /** How many clients fill the rooms of `server`, if not as it has it. */
  readonly clients: number | undefined;
  /** The contestants to run, or none for all. */
  readonly only: readonly string[];
  readonly profile: boolean;
  /** The path of a CSV file of movement, if one was given. */
  readonly trace: string | undefined;
  /** Where workers run that import another checkout's packages, if one was named. */
  readonly otherHome: URL | undefined;
  /** A Node 22 or later, if there is one and Colyseus 0.18 is installed. */
  readonly node22: string | undefined;
}

export type Benchmark = (report: Report, settings: Settings) => Promise<void>;
