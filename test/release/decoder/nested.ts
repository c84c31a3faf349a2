// Reads and applies the changes under "Nested fields" in docs/protocol.md.
import { bitsNeededFor } from "./bits.ts";
import { byName } from "./definition.ts";
import { readValue } from "./values.ts";

const ACTIONS = [undefined, "delete", "change", "add"];
const EMPTY_PLACE = undefined;

export const isNested = ({ kind }) => ["struct", "array", "map", "optional"].includes(kind);

export const readChange = (bits, field) => ({
  revision: bits.bit() ? bits.varUint() : undefined,
  part: readPart(bits, field),
});

/** Gives a `value`, or edits: `members`, `splices` and `items`, or `actions`. */
function readPart(bits, field) {
  if (field.kind === "optional") return bits.bit() ? readPart(bits, field.item) : { value: null };
  if (!isNested(field) || bits.bit()) return { value: readValue(bits, field) };
  return READ_EDITS[field.kind](bits, field);
}

const READ_EDITS = {
  struct(bits, { fields }) {
    const members = [];
    for (const [name, member] of byName(fields)) {
      if (bits.bit()) members.push({ name, part: readPart(bits, member) });
    }
    return { members };
  },

  array(bits, { item, maxLength }) {
    const place = () => bits.uint(bitsNeededFor(maxLength));
    const splices = [];
    const items = [];
    while (bits.bit()) {
      splices.push({ age: small(bits), index: place(), removed: small(bits), added: small(bits) });
    }
    for (let index = 0; bits.bit(); index += 1) {
      if (!bits.bit()) index = place();
      items.push({ index, part: readPart(bits, item) });
    }
    return { splices, items };
  },

  map(bits, { key, item }) {
    const actions = [];
    for (let action = ACTIONS[bits.uint(2)]; action; action = ACTIONS[bits.uint(2)]) {
      const name = readValue(bits, key);
      actions.push({ action, key: name, part: action !== "delete" && readPart(bits, item) });
    }
    return { actions };
  },
};

function small(bits) {
  const number = bits.uint(2);
  return number === 3 ? bits.varUint() : number;
}

/** Takes and gives a field's `{ value, revision }`. `note` is told each form that was met. */
export function applyChange(held, { revision, part }, note) {
  function apply(old, edits) {
    if ("value" in edits) return edits.value;
    if (old === null || old === undefined) throw new Error("A change edits a missing part.");
    if (edits.members) return editStruct(old, edits);
    return edits.actions ? editMap(old, edits) : editArray(old, edits);
  }

  function editStruct(old, { members }) {
    const struct = { ...old };
    for (const { name, part } of members) struct[name] = apply(old[name], part);
    note(members.length > 0 ? "edit of a member" : "struct without edits");
    return struct;
  }

  function editArray(old, { splices, items }) {
    const array = [...old];
    for (const { age, index, removed, added } of splices) {
      if (revision - age <= held.revision) {
        note("skipped splice");
        continue;
      }
      if (index + removed > array.length) throw new Error("A splice reaches past the end.");
      array.splice(index, removed, ...Array(added).fill(EMPTY_PLACE));
      note(Math.max(removed, added) >= 3 ? "long splice" : "short splice");
    }
    for (const { index, part } of items) {
      if (index >= array.length) throw new Error("An item lies past the end.");
      array[index] = apply(array[index], part);
      note("value" in part ? "new item" : "edit in an item");
    }
    if (array.includes(EMPTY_PLACE)) throw new Error("A change leaves a place empty.");
    return array;
  }

  function editMap(old, { actions }) {
    const map = new Map(old);
    for (const { action, key, part } of actions) {
      note(`${action} of a ${map.has(key) ? "present" : "missing"} key`);
      if (action !== "change") map.delete(key);
      if (action !== "delete") map.set(key, apply(old.get(key), part));
    }
    return map;
  }

  return { value: apply(held.value, part), revision: revision ?? held.revision };
}
