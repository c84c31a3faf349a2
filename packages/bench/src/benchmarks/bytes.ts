import { chosen, type Contestant, heatsOf, RASK } from "../harness/contestants.ts";
import { cell, type Report, type Table, tabulate } from "../harness/report.ts";
import type { Benchmark, Settings } from "../harness/settings.ts";
import { interleave } from "../harness/statistics.ts";
import { Worker } from "../harness/worker.ts";
import { type Film, keyboardFilm, noiseFilm, traceFilm } from "../workload/bytes/film.ts";
import type { BytesCalls, Path, Traffic } from "../workload/bytes/meter.ts";
import { type NoiseKind, NOISES } from "../workload/bytes/noise.ts";

type Subject = Contestant & Pick<Path, "onlyV1">;
type Play = (subject: Subject, film: Film, path: Path) => Promise<Traffic>;

const V1: Subject = { ...RASK, name: "Rask, v1", onlyV1: true };
const DECODING = "µs";
/** About this many messages make a client's code warm, and a round long enough to time. */
const TIMED_MESSAGES = 5000;

/** Each with the most that Rask may send of Colyseus's bytes. */
const PATHS = [
  { name: "WebSocket", lane: "websocket", roundTripMs: 100, loss: 0, goal: 0.25 },
  { name: "lane", lane: "datagram", roundTripMs: 100, loss: 0, goal: 0.33 },
  { name: "lane, 5% loss", lane: "datagram", roundTripMs: 100, loss: 0.05, goal: 0.7 },
] as const;

/** Each subject has one process, so that no format's code is tuned by another's. */
async function withPlayers(use: (play: Play) => Promise<void>): Promise<void> {
  const workers = new Map<Subject, Worker<BytesCalls>>();
  try {
    await use((subject, film, path) => {
      const { library, launch, onlyV1 } = subject;
      if (!workers.has(subject)) workers.set(subject, new Worker(`${library}-bytes`, launch));
      return workers.get(subject)!.call("play", film, { ...path, onlyV1 });
    });
  } finally {
    await Promise.all([...workers.values()].map((worker) => worker.stop()));
  }
}

async function countBytes(
  report: Report,
  settings: Settings,
  film: Film,
  play: Play,
): Promise<void> {
  const peers = heatsOf(settings).map(({ colyseus }) => colyseus);
  const [down, up, messages]: [Table, Table, Table] = [{}, {}, {}];
  for (const subject of chosen([RASK, V1, ...peers], settings)) {
    let traffic: Traffic | undefined;
    for (const path of PATHS) {
      // Colyseus has only its WebSocket, and is spared the loss.
      if (!traffic || subject.library === "rask") traffic = await play(subject, film, path);
      (down[path.name] ??= {})[subject.name] = [traffic.bytesDown];
      (up[path.name] ??= {})[subject.name] = [traffic.bytesUp];
      (messages[path.name] ??= {})[subject.name] = [traffic.messagesDown];
    }
  }
  report.table("Messages to each client, for each tick", messages);
  report.table(`Bytes of each client's ${film.keys ? "inputs and " : ""}acks, for each tick`, up);
  report.table("Bytes to each client, for each tick", down);
  for (const { name, goal } of PATHS) {
    for (const peer of peers) {
      const share = (ours: Subject): number =>
        cell(down, name, ours.name) / cell(down, name, peer.name);
      report.target(`${name}: bytes, Rask / ${peer.name}`, share(RASK), ["at most", goal]);
      if (peer === peers[0]) report.ratio("the same with v1", share(V1));
    }
  }
}

async function timeDecoding(
  report: Report,
  settings: Settings,
  film: Film,
  play: Play,
): Promise<void> {
  // A quick run keeps to the processes that are warm already.
  const heats = heatsOf(settings).slice(0, settings.quick ? 1 : undefined);
  const [first, ...others] = heats.map(({ rask, colyseus }) => [rask, colyseus]);
  const subjects = chosen([...first!.toSpliced(1, 0, V1), ...others.flat()], settings);
  const frames = Math.ceil(TIMED_MESSAGES / film.clients) + film.warmUpTicks;
  const cut = { ...film, frames: film.frames.slice(0, frames), keys: film.keys?.slice(0, frames) };
  const time = (subject: Subject): Promise<Traffic> => play(subject, cut, PATHS[0]);
  const warmUps = Math.floor(TIMED_MESSAGES / (film.clients * cut.frames.length));
  await interleave(subjects, settings.quick ? warmUps : warmUps + 1, time);
  const runs = await interleave(subjects, settings.rounds, time);
  const table = tabulate(runs, { [DECODING]: ({ decodingUs }) => decodingUs });
  report.table("A client's time to read and apply a tick, on a WebSocket", table);
  const ratio = (ours: Subject, theirs: Subject): void =>
    report.ratio(
      `decoding, ${ours.name} / ${theirs.name}`,
      cell(table, ours.name, DECODING) / cell(table, theirs.name, DECODING),
    );
  ratio(RASK, V1);
  for (const { rask, colyseus } of heats) ratio(rask, colyseus);
}

function compare(report: Report, settings: Settings, film: Film): Promise<void> {
  return withPlayers(async (play) => {
    await countBytes(report, settings, film, play);
    await timeDecoding(report, settings, film, play);
  });
}

export const bytesOfTrace: Benchmark = async (report, settings) => {
  if (!settings.trace) return report.skip("it needs a trace: give --trace FILE, or set RASK_TRACE");
  await compare(report, settings, traceFilm(settings.trace));
};

export const bytesOfKeyboards: Benchmark = (report, settings) =>
  compare(report, settings, keyboardFilm(32, 10));

/** Values that nothing predicts must cost hardly more than they do in `v1`. */
export const bytesOfNoise: Benchmark = (report) =>
  withPlayers(async (play) => {
    const table: Table = {};
    const shares: number[] = [];
    for (const kind of Object.keys(NOISES) as NoiseKind[]) {
      const film = noiseFilm(kind);
      for (const path of PATHS.filter(({ loss }) => loss === 0)) {
        const { bytesDown: ours } = await play(RASK, film, path);
        const { bytesDown: v1 } = await play(V1, film, path);
        shares.push(ours / v1);
        table[`${kind}, ${path.name}`] = { Rask: [ours], [V1.name]: [v1], share: [ours / v1] };
      }
    }
    report.table("Bytes to each client, for each tick of 64 random values", table);
    report.target("the worst kind, Rask / v1", Math.max(...shares), ["at most", 1.05]);
  });
