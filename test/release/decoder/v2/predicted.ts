// "Predicted entries" in docs/protocol.md.
import { isNested, readChange } from "../nested.ts";
import { maskBitOf } from "../state.ts";
import { readValue } from "../values.ts";
import { code, signed } from "./codes.ts";
import { assemble, stepIn, tracksOf } from "./tracks.ts";

/** Reads what follows `usual`, and gives the changed fields. `asOf(age)` gives the entity's values. */
export function readPredicted(bits, usual, fields, { age, span }, asOf, note) {
  const others = !usual && !bits.bit();
  const holds = others && bits.bit();
  const order = usual ? 0 : 2 * (code(bits, 0) + (others ? 0 : 1));
  note(
    usual ? "usual entry" : holds ? "entry that holds" : `entry with${others ? "" : "out"} others`,
  );

  const parts = fields.map(([name, field], index) => ({
    name,
    field,
    index,
    maskBit: maskBitOf(fields, index),
    audience: field.private ? "private" : field.groupOnly ? "groupOnly" : "public",
    tracks: tracksOf(field) ?? [],
  }));
  const base = asOf(age);
  const before = holds ? base : asOf(age + span);
  const moving = movingBits(parts, base, before);
  const mask = new Set(moving);
  for (let bit = 0; others && bit < Math.min(fields.length, 30); bit++) {
    if (!moving.has(bit) && bits.bit()) mask.add(bit);
  }

  function readTrack({ name, maskBit }, track) {
    const { size, kind } = track;
    const from = stepIn(base[name], track);
    let moved = moving.has(maskBit) ? from - stepIn(before[name], track) : 0;
    if (2 * moved >= size || 2 * moved < -size) {
      moved -= Math.sign(moved) * size;
      note(`${kind} that moved round its end`);
    }
    const guess = from + (moved && Math.floor((moved * age) / span + 1 / 2));
    const sum = guess + signed(bits, order, note);
    const step = ((sum % size) + size) % size;

    note(`track of ${kind}`);
    if (step !== sum) note(`${kind} round its end`);
    if (moved && (2 * moved * age) % span === 0 && (moved * age) % span !== 0) {
      note(`half a step ${moved > 0 ? "up" : "down"}`);
    }
    if (kind === "float32" && from < size / 2 !== step < size / 2) note("float32 across zero");
    return track.valueAt(step);
  }

  function readField(part) {
    const { field, tracks, maskBit, index, audience } = part;
    const motion = moving.has(maskBit) ? "moving" : "set";
    const kind = tracks.length > 0 ? "tracks" : isNested(field) ? "change" : "value";
    if (maskBit !== index) note(`${kind} under a shared ${motion} bit`);
    if (tracks.length === 0) {
      note(`${kind} in a predicted entry`);
      return (isNested(field) ? readChange : readValue)(bits, field);
    }
    note(`${audience} tracks`);
    if (isNested(field)) note(`${motion} struct`);
    const value = assemble(
      field,
      tracks.map((track) => readTrack(part, track)),
    );
    return isNested(field) ? { part: { value } } : value;
  }

  const sent = parts.filter(({ maskBit }) => mask.has(maskBit));
  return Object.fromEntries(sent.map((part) => [part.name, readField(part)]));
}

function movingBits(parts, base, before) {
  const open = parts.filter(({ audience }) => audience === "public");
  const sizes = open.flatMap(({ name, tracks }) =>
    tracks
      .filter((track) => stepIn(base[name], track) !== stepIn(before[name], track))
      .map(({ size }) => size),
  );
  const moving = open.filter(({ tracks }) => tracks.some(({ size }) => sizes.includes(size)));
  return new Set(moving.map(({ maskBit }) => maskBit));
}
