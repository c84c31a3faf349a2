// Turns any values into a tree of text.
import { Branch, branchOf, hasParts, isList, type Part } from "./branch.ts";
import type { TreeNode } from "./view.ts";

/** A longer list is cut into ranges. */
const MAX_CHILDREN = 100;
/** A top branch with more parts starts closed. */
const MAX_OPEN_AT_FIRST = 12;
const GLIMPSE_PARTS = 8;
const MAX_TEXT_LENGTH = 500;

export function treeOf(
  all: readonly Part[],
  toggled: ReadonlySet<string>,
  above?: string,
): TreeNode[] {
  return all.map(([label, value], at) => {
    // At the top, a game's type may have the name of a built-in branch.
    const path = above ? `${above}/${JSON.stringify(label)}` : `${at} ${label}`;
    if (!hasParts(value)) return { path, label, text: shortTextOf(value), sort: typeof value };
    const branch = branchOf(value, shortTextOf);
    const isOpen = toggled.has(path) !== (!above && branch.size <= MAX_OPEN_AT_FIRST);
    const text = branch.text ?? (isOpen && branch.size > 0 ? "" : glimpseOf(branch));
    if (branch.size === 0) return { path, label, text, sort: "empty" };
    const children = isOpen ? treeOf(inRanges(branch), toggled, path) : undefined;
    return { path, label, text, sort: "branch", children };
  });
}

function inRanges({ size, slice }: Branch): Part[] {
  let span = 1;
  while (size > span * MAX_CHILDREN) span *= MAX_CHILDREN;
  if (span === 1) return slice(0, size);
  return Array.from({ length: Math.ceil(size / span) }, (_, at) => {
    const [start, end] = [at * span, Math.min(size, (at + 1) * span)];
    const range = new Branch(end - start, (from, to) => slice(start + from, start + to), "");
    return [`${start} to ${end - 1}`, range];
  });
}

function glimpseOf({ size, slice, isList }: Branch): string {
  const glimpses = slice(0, GLIMPSE_PARTS).map(
    ([label, part]) => (isList ? "" : `${label}: `) + shortTextOf(part),
  );
  const all = [...glimpses, ...(size > GLIMPSE_PARTS ? ["…"] : [])].join(", ");
  return isList ? `[${all}]` : all || "{}";
}

function shortTextOf(value: unknown): string {
  if (hasParts(value)) return isList(value) ? "[…]" : "{…}";
  if (typeof value === "function") return "function";
  if (typeof value === "number")
    return `${Number.isInteger(value) ? value : +value.toPrecision(7)}`;
  if (typeof value !== "string") return String(value instanceof Date ? value.toJSON() : value);
  return (
    JSON.stringify(value.slice(0, MAX_TEXT_LENGTH)) + (value.length > MAX_TEXT_LENGTH ? "…" : "")
  );
}
