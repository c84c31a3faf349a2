// "Repeated inputs" in docs/protocol.md.
import { isNested } from "../nested.ts";
import { readValue } from "../values.ts";
import { signed } from "./codes.ts";

/** Reads an input that is not its packet's first. */
export function readLaterInput(bits, fields, previous, count, note) {
  if (count >= 256) throw new Error("A packet has too many inputs.");
  const viewTick = previous.viewTick + (16 + signed(bits, 0)) / 16;
  const values = { ...previous.values };
  const hasFields = bits.bit();
  if (!hasFields) note("repeated input");
  for (const [name, field] of fields) {
    if (!hasFields && isNested(field)) throw new Error("An input repeats a nested field.");
    if (!hasFields) continue;
    const isNew = isNested(field) || bits.bit();
    if (isNew) values[name] = readValue(bits, field);
    note(`${isNested(field) ? "nested" : isNew ? "new" : "repeated"} field of an input`);
  }
  return { number: previous.number + 1, viewTick, values };
}
