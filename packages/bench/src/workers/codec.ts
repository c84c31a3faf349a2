// One state message to bytes and back. Each loop is its own function, so that each is optimised
// for its own library.
import { decode, encode, encodeInto } from "@rask/protocol-codec";
import { Packr } from "msgpackr";
import protobuf from "protobufjs";
import { answerCalls } from "../harness/calls.ts";
import { type Loop, timeLoops } from "../harness/loops.ts";
import { coordinate } from "../workload/setup.ts";

const MESSAGES = 200_000;
const MASK = 1023;

const states = Array.from({ length: MASK + 1 }, (_, index) => ({
  opcode: 11 as const,
  x: coordinate(index),
  y: coordinate(-index),
  status: index,
}));
/** Results are kept, so that the compiler cannot skip making them. */
const results: unknown[] = new Array(MASK + 1).fill(null);

const State = protobuf
  .parse(
    `syntax = "proto3";
    message State { uint32 opcode = 1; float x = 2; float y = 3; uint32 status = 4; }`,
  )
  .root.lookupType("State");
// Shared record structures are what msgpackr advises for speed.
const packr = new Packr({ structures: [] });
const bytes = new Uint8Array(16);

const loops = {
  "Rask encodeInto"(count) {
    for (let index = 0; index < count; index++) {
      encodeInto(states[index & MASK]!, bytes);
      results[index & MASK] = decode(bytes);
    }
  },
  "Rask encode"(count) {
    for (let index = 0; index < count; index++) {
      results[index & MASK] = decode(encode(states[index & MASK]!));
    }
  },
  protobufjs(count) {
    for (let index = 0; index < count; index++) {
      results[index & MASK] = State.decode(State.encode(states[index & MASK]!).finish());
    }
  },
  msgpackr(count) {
    for (let index = 0; index < count; index++) {
      results[index & MASK] = packr.unpack(packr.pack(states[index & MASK]!));
    }
  },
} satisfies Record<string, Loop>;

function verify(name: string, loop: Loop): void {
  results.fill(null);
  loop(states.length);
  states.forEach((state, index) => {
    const result = results[index] as Record<string, number>;
    if (Object.entries(state).every(([key, value]) => result[key] === value)) return;
    throw new Error(`${name} changed ${JSON.stringify(state)}.`);
  });
}

const calls = {
  time(rounds: number) {
    for (const [name, loop] of Object.entries(loops)) verify(name, loop);
    return timeLoops(loops, MESSAGES, rounds);
  },
};
export type CodecCalls = typeof calls;
answerCalls(calls);
