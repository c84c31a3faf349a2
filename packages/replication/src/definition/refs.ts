import type { FieldSpec } from "./field.ts";
import type { Shape } from "./shape.ts";
import { type Fields, ownValue } from "./values.ts";

/** The ids of the entities that an event names, at any depth. Its fields must have been checked. */
export function refsOf({ fields }: Shape, event: object): number[] {
  const refs: number[] = [];
  for (const { name, spec } of fields) {
    if (canHoldRefs(spec)) collect(spec, ownValue(event, name), refs);
  }
  return refs;
}

function collect(spec: FieldSpec, value: unknown, refs: number[]): void {
  if (value === null || value === undefined) return;
  if (spec.kind === "ref") refs.push(value as number);
  else if (spec.kind === "optional") collect(spec.item, value, refs);
  else if (spec.kind === "struct") {
    for (const name in spec.fields)
      collect(spec.fields[name]!, ownValue(value as Fields, name), refs);
  } else if (spec.kind === "map") {
    for (const [key, item] of value as Map<unknown, unknown>) {
      collect(spec.key, key, refs);
      collect(spec.item, item, refs);
    }
  } else if ("item" in spec) {
    for (const item of value as unknown[]) collect(spec.item, item, refs);
  }
}

/** Most fields cannot, and their items need not be gone through for each event. */
function canHoldRefs(spec: FieldSpec): boolean {
  if (spec.kind === "struct") return Object.values(spec.fields).some(canHoldRefs);
  if (spec.kind === "map" && canHoldRefs(spec.key)) return true;
  return spec.kind === "ref" || ("item" in spec && canHoldRefs(spec.item));
}
