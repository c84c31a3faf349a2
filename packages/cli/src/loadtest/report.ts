import { escapeControls } from "@rask/resource-formats";

export interface Spread {
  median: number;
  p99: number;
  max: number;
}

export interface Failure {
  count: number;
  /** Of the first. */
  message: string;
}

/** What `--json` prints. The README describes each field. */
export interface Report {
  clients: number;
  seconds: number;
  joined: number;
  playing: number;
  onDatagrams: number;
  rooms: number;
  failed: number;
  failures: Record<string, Failure>;
  joinMs: Spread | null;
  stateAgeMs: Spread | null;
  roundTripMs: Spread | null;
  bytes: { received: number; sent: number };
  bytesPerClientSecond: { received: number; sent: number };
  busy: number;
}

const TOO_BUSY = 0.8;
const ADVICE: Record<string, string> = {
  GAME_MISMATCH: " Give the bots the server's game with --game FILE.",
  UNAUTHORIZED: " The bots take a token from RASK_TOKEN.",
};

export function describeProgress(report: Report, totalSeconds: number): string {
  const { seconds, playing, clients, failed, stateAgeMs } = report;
  const age = stateAgeMs ? `, state age p99 ${stateAgeMs.p99.toFixed(0)} ms` : "";
  return `${Math.round(seconds)}/${totalSeconds} s: ${playing} of ${clients} playing, ${failed} failed${age}`;
}

export function describeReport(report: Report, asJson: boolean): string {
  const lines = asJson ? JSON.stringify(report, undefined, 2).split("\n") : linesOf(report);
  // A failure's message comes from the server.
  return lines.map(escapeControls).join("\n");
}

function linesOf(report: Report): string[] {
  const { clients, joined, playing, failed, rooms, onDatagrams } = report;
  const row = (name: string, text: string): string => name.padEnd(12) + text;
  const bytes = (way: "received" | "sent"): string =>
    `${report.bytes[way]} bytes, ${report.bytesPerClientSecond[way]} a second for each client`;
  const lines = [
    row("joined", `${joined} of ${clients}, in ${rooms} ${rooms === 1 ? "room" : "rooms"}`),
    row("playing", `${playing} after ${report.seconds.toFixed(1)} s, ${onDatagrams} on datagrams`),
    row("failed", `${failed}`),
    ...Object.entries(report.failures).map(([code, { count, message }]) =>
      row("", `${count} ${code}: ${message}${ADVICE[code] ?? ""}`),
    ),
    row("join time", describeSpread(report.joinMs) ?? "not measured"),
    row(
      "state age",
      describeSpread(report.stateAgeMs) ?? "not measured: no bot saw another's state",
    ),
    row("round trip", describeSpread(report.roundTripMs) ?? "not measured"),
    row("received", bytes("received")),
    row("sent", bytes("sent")),
  ];
  const waiting = clients - playing - failed;
  if (waiting > 0) lines.push(`${waiting} had not joined when the run ended.`);
  if (report.busy > TOO_BUSY && playing > 0) {
    const percent = Math.round(100 * report.busy);
    lines.push(`The bots' own process was ${percent}% busy, which adds to these times.`);
  }
  return lines;
}

function describeSpread(spread: Spread | null): string | undefined {
  if (!spread) return undefined;
  return Object.entries(spread)
    .map(([name, ms]: [string, number]) => `${name} ${ms.toFixed(1)} ms`)
    .join(", ");
}
