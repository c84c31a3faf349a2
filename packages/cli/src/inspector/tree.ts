// Turns any values into a tree of text. Only open branches are walked, so a large room costs little.
import type { TreeNode } from "./view.ts";

export type Part = readonly [label: string, value: unknown];

/** A longer list is cut into ranges. */
const MAX_CHILDREN = 100;
/** A top branch with more parts starts closed. */
const MAX_OPEN_AT_FIRST = 12;
const GLIMPSE_PARTS = 8;
const MAX_TEXT_LENGTH = 500;

/** A branch that is no object of the game's. */
export class Branch {
  readonly parts: () => readonly Part[];
  readonly text: string | undefined;

  constructor(parts: () => readonly Part[], text?: string) {
    this.parts = parts;
    this.text = text;
  }
}

export function treeOf(
  all: readonly Part[],
  toggled: ReadonlySet<string>,
  above?: string,
): TreeNode[] {
  return inRanges(all).map(([label, value]) => {
    const path = `${above ?? ""}/${JSON.stringify(label)}`;
    const parts = partsOf(value);
    if (!parts?.length) {
      return { path, label, text: textOf(value, parts), sort: parts ? "empty" : typeof value };
    }
    const isOpen = toggled.has(path) !== (!above && parts.length <= MAX_OPEN_AT_FIRST);
    const text = isOpen && !(value instanceof Branch && value.text) ? "" : textOf(value, parts);
    const children = isOpen ? treeOf(parts, toggled, path) : undefined;
    return { path, label, text, sort: "branch", children };
  });
}

function inRanges(parts: readonly Part[]): readonly Part[] {
  let size = 1;
  while (parts.length > size * MAX_CHILDREN) size *= MAX_CHILDREN;
  if (size === 1) return parts;
  return Array.from({ length: Math.ceil(parts.length / size) }, (_, at) => {
    const range = parts.slice(at * size, (at + 1) * size);
    return [`${at * size} to ${(at + 1) * size - 1}`, new Branch(() => range, `${range.length}`)];
  });
}

function partsOf(value: unknown): readonly Part[] | undefined {
  if (!isBranch(value)) return undefined;
  if (value instanceof Branch) return value.parts();
  if (value instanceof Map)
    return Array.from(value, ([key, part]) => [`${shortTextOf(key)}`, part]);
  if (isList(value)) return Array.from(value, (part, at) => [`${at}`, part]);
  return Object.entries(value);
}

function isBranch(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(value instanceof Date);
}

function isList(value: unknown): value is Iterable<unknown> {
  return Array.isArray(value) || value instanceof Set || value instanceof Uint8Array;
}

function textOf(value: unknown, parts: readonly Part[] | undefined): string {
  if (!parts) return shortTextOf(value);
  if (value instanceof Branch && value.text) return value.text;
  const glimpses = parts
    .slice(0, GLIMPSE_PARTS)
    .map(([label, part]) => (isList(value) ? "" : `${label}: `) + shortTextOf(part));
  const all = [...glimpses, ...(parts.length > GLIMPSE_PARTS ? ["…"] : [])].join(", ");
  return isList(value) ? `[${all}]` : all || "{}";
}

function shortTextOf(value: unknown): string {
  if (isBranch(value)) return isList(value) ? "[…]" : "{…}";
  if (typeof value === "function") return "function";
  if (typeof value === "number")
    return `${Number.isInteger(value) ? value : +value.toPrecision(7)}`;
  if (typeof value !== "string") return String(value instanceof Date ? value.toJSON() : value);
  return (
    JSON.stringify(value.slice(0, MAX_TEXT_LENGTH)) + (value.length > MAX_TEXT_LENGTH ? "…" : "")
  );
}
