// A whole server and its clients play a film, on a virtual clock and simulated links.
import { deepStrictEqual } from "node:assert";
import { setImmediate as turn } from "node:timers/promises";
import { type Client, connect } from "@rask/client";
import { createRandom, VirtualClock } from "@rask/netsim";
import { defineGame, type Field, field } from "@rask/replication";
import { createServer } from "@rask/server";
import { answerCalls } from "../harness/calls.ts";
import { type Film, stepCm } from "../workload/bytes/film.ts";
import { type BytesCalls, Meter, type Path, type Traffic } from "../workload/bytes/meter.ts";
import { MeteredNetwork } from "../workload/bytes/metered-network.ts";
import { NOISES } from "../workload/bytes/noise.ts";
import { v1Codec } from "../workload/bytes/v1-codec.ts";
import type { Point } from "../workload/setup.ts";

/** Enough for a lane to open, or for the last input and state to arrive. */
const SETTLING_MS = 1500;
const PATIENCE_MS = 60_000;
/** No divisor of a tick, so that clients join at all parts of it. */
const WAITING_STEP_MS = 7;

type Body = Point & { readonly id: number };
type BodyGame = {
  entities: { body: Record<"x" | "y", Field<number>> };
  input: Record<"x" | "y", Field<number>>;
};

function gameOf({ values, keys }: Film): BodyGame {
  const axis =
    typeof values === "string"
      ? NOISES[values][0]
      : field.fixed({ min: 0, max: values.sizeCm / 100, step: 0.01 });
  const input = keys && { input: { x: field.int(2), y: field.int(2) } };
  return defineGame({ entities: { body: { x: axis, y: axis } }, ...input }) as BodyGame;
}

const cmOf = (metres: number): number => Math.round(100 * metres);

function valuesOf(bodies: Iterable<Body>): number[] {
  return [...bodies].sort((a, b) => a.id - b.id).flatMap(({ x, y }) => [x, y]);
}

async function play(film: Film, path: Path): Promise<Traffic> {
  const { frames, keys, tickRate } = film;
  const isNoise = typeof film.values === "string";
  const pointOf = (frame: number, body: number): Point => {
    const [x, y] = frames[frame]!.slice(2 * body, 2 * body + 2) as [number, number];
    return isNoise ? { x, y } : { x: x / 100, y: y / 100 };
  };
  const game = gameOf(film);
  const clock = Object.assign(new VirtualClock(), { random: createRandom(1) });
  const meter = new Meter(film);
  const network = new MeteredNetwork(clock, path, meter);
  const bodies: Body[] = [];
  const clients: Client<BodyGame>[] = [];
  let isPlaying = false;
  let frame = 0;

  const server = createServer({
    game,
    clock,
    tickRate,
    roomCapacity: film.clients,
    datagrams: network.serverLanes,
    onRoom(room) {
      room.on("tick", () => isPlaying && meter.beginFrame(++frame));
      if (!keys) {
        const count = frames[0]!.length / 2;
        while (bodies.length < count) bodies.push(room.spawn("body", pointOf(0, bodies.length)));
        room.on("tick", () => {
          if (frame < frames.length)
            bodies.forEach((b, at) => Object.assign(b, pointOf(frame, at)));
        });
        return;
      }
      room.on("join", (player) => {
        const body = room.spawn("body", { ...pointOf(0, bodies.length), owner: player.id });
        bodies.push(body);
        room.on("tick", () => {
          const input = player.nextInput();
          if (!input) return;
          body.x = stepCm(cmOf(body.x), input.x, input.y) / 100;
          body.y = stepCm(cmOf(body.y), input.y, input.x) / 100;
        });
      });
    },
  });
  await server.start();

  async function until(what: string, isMet: () => boolean): Promise<void> {
    const deadlineMs = clock.now() + PATIENCE_MS;
    while (!isMet()) {
      if (clock.now() > deadlineMs) throw new Error(`Not every client got ${what}.`);
      clock.advance(WAITING_STEP_MS);
      await turn();
    }
  }
  const areOnLane = (): boolean => clients.every(({ lane }) => lane === path.lane);

  for (let seat = 0; seat < film.clients; seat++) {
    void connect("ws://bench.invalid", {
      game,
      clock,
      load: [],
      codec: path.onlyV1 ? v1Codec : undefined,
      ...network.route((socket, path) => server.accept(socket, { path })),
    }).then((client) => clients.push(client));
    await until("a seat", () => clients.length > seat);
    if (!keys) continue;
    const client = clients[seat]!;
    let sent = 0;
    client.on("tick", () => {
      if (isPlaying && ++sent >= keys.length) return;
      client.sendInput({ x: keys[sent]![2 * seat]!, y: keys[sent]![2 * seat + 1]! });
    });
  }
  await until("its lane", areOnLane);
  clock.advance(SETTLING_MS);

  isPlaying = true;
  while (frame < frames.length) {
    clock.advance(1000 / tickRate);
    if (!areOnLane()) throw new Error("A client left the lane that is being measured.");
  }
  clock.advance(SETTLING_MS);

  const values = valuesOf(bodies);
  if (!isNoise) deepStrictEqual(values.map(cmOf), frames.at(-1), "The server left the film.");
  for (const { entities } of clients) {
    deepStrictEqual(valuesOf(entities.body.values()), values, "A client differs from the server.");
  }
  let isClosed = false;
  void Promise.all([server, ...clients].map((end) => end.close())).then(() => (isClosed = true));
  await until("to close", () => isClosed);
  return meter.read();
}

answerCalls({ play } satisfies BytesCalls);
