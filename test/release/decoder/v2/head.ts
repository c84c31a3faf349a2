// "The head" in docs/protocol.md, and the table under "Groups".
import { code, signed } from "./codes.ts";

/** `packets` are those that the client has read, by index. Undefined if one that it needs is missing. */
export function readHead(bits, packets, lastIndex, note) {
  const distance = code(bits, 1);
  if (distance === 0) {
    note(lastIndex < 0 ? "first head" : "later head without an anchor");
    return { index: bits.varUint(), frame: bits.varUint(), tick: bits.varUint(), expected: 0 };
  }
  let [run, width, frames, ticks] = [1, 4, distance, distance];
  const isUsual = bits.bit();
  if (!isUsual) {
    run = code(bits, 0) + 1;
    width = 4 * (code(bits, 0) + 1);
    frames = distance + signed(bits, 0);
    ticks = frames + signed(bits, 0);
  }
  if (distance >= 64 || width > 28) throw new Error("A head is out of bounds.");
  const low = bits.uint(width);
  let index = lastIndex + 1 - ((lastIndex + 1) % 2 ** width) + low;
  if (index <= lastIndex) index += 2 ** width;
  for (let back = 0; back < run; back++) if (!packets.has(index - distance - back)) return;

  note(`${isUsual ? "usual" : "full"} head on ${distance > 1 ? "an older" : "the last"} packet`);
  if (run > 1) note("run of packets");
  if (width > 4) note("wide index");
  if (frames !== distance) note(frames < distance ? "frame in several packets" : "silent frames");
  if (ticks !== frames) note("frame of several ticks");
  const { frame, tick, applied } = packets.get(index - distance);
  const expected = applied ? applied + ticks : 0;
  return { index, frame: frame + frames, tick: tick + ticks, frames, expected };
}

export function readTable(bits, { frames }, note) {
  const groups = [];
  while (bits.bit()) {
    let [age, span] = [frames || 1, 1];
    if (bits.bit()) note(age > 1 ? "usual group of an older frame" : "usual group");
    else {
      age = code(bits, 1);
      span = age > 0 ? code(bits, 1) : 0;
    }
    if (age + span > 32) throw new Error("A group builds on too old a frame.");
    groups.push({ age, span, count: code(bits, 3) + 1, order: code(bits, 0) });
  }
  return groups;
}

export const readNews = (bits, { expected }) => ({
  applied: expected + signed(bits, 0),
  surplus: signed(bits, 0),
  ownAreCurrent: bits.bit(),
});
