// The serializers of a Colyseus room and of its SDK play a film. Runs on 0.17 and on 0.18.
import { deepStrictEqual } from "node:assert";
import * as core from "@colyseus/core";
import { ArraySchema, Encoder } from "@colyseus/schema";
import { SchemaSerializer } from "@colyseus/sdk";
import { answerCalls } from "../harness/calls.ts";
import type { Film } from "../workload/bytes/film.ts";
import { type BytesCalls, Meter, type Traffic } from "../workload/bytes/meter.ts";
import { classOf } from "../workload/colyseus-class.ts";
import type { Point } from "../workload/setup.ts";

/** A message's first byte is its code. */
const CODE_BYTES = 1;

interface State {
  bodies: Point[];
}

const SCHEMAS = ["uint16", "uint32"].map((axis) => {
  const Body = classOf<Point>({ x: axis, y: axis });
  return { Body, State: classOf<State>({ bodies: [Body] }) };
});

function play(film: Film): Traffic {
  const { frames, keys, values } = film;
  if (typeof values === "string") throw new Error("Noise is only for Rask's formats.");
  const { Body, State } = SCHEMAS[values.sizeCm < 2 ** 16 ? 0 : 1]!;
  const meter = new Meter(film);
  const state = new State();
  const bodies = Array.from({ length: frames[0]!.length / 2 }, () => new Body());
  const show = (frame: readonly number[]): void =>
    bodies.forEach((body, at) => Object.assign(body, { x: frame[2 * at], y: frame[2 * at + 1] }));
  state.bodies = new ArraySchema<Point>();
  for (const body of bodies) state.bodies.push(body);
  show(frames[0]!);

  // Colyseus asks for this when a state outgrows its default.
  Encoder.BUFFER_SIZE = Math.max(Encoder.BUFFER_SIZE, 32 * bodies.length);
  const room = new core.SchemaSerializer();
  room.reset(state);
  const sdks = Array.from({ length: film.clients }, () => new SchemaSerializer<typeof state>());
  const clients = sdks.map((sdk) => {
    sdk.handshake(room.handshake(), { offset: 0 });
    sdk.setState(room.getFullState(), { offset: CODE_BYTES });
    const raw = (message: Uint8Array): void => {
      meter.down(message);
      meter.decoding(() => sdk.patch(message, { offset: CODE_BYTES }));
    };
    return { state: core.ClientState.JOINED, raw } as core.Client;
  });

  frames.forEach((frame, tick) => {
    meter.beginFrame(tick);
    for (let seat = 0; keys && seat < film.clients; seat++) {
      const input = Uint8Array.of(3 * keys[tick]![2 * seat]! + keys[tick]![2 * seat + 1]! + 4);
      meter.up(core.getMessageBytes.raw(core.Protocol.ROOM_DATA_BYTES, 0, undefined, input));
    }
    show(frame);
    room.applyPatches(clients);
  });

  for (const sdk of sdks) {
    const held = [...sdk.getState().bodies].flatMap(({ x, y }) => [x, y]);
    deepStrictEqual(held, frames.at(-1), "A client differs from the server.");
  }
  return meter.read();
}

answerCalls({ play } satisfies BytesCalls);
