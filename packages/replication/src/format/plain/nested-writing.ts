// The change of a nested field, as docs/protocol.md describes it under "Nested fields".
import type { BitWriter } from "@rask/protocol-codec";
import type { CollectionNesting, FieldCodec, StructNesting } from "../../definition/field-codec.ts";
import type { ReadonlyNested, ReadonlyNode, Splice } from "../../world/frame.ts";
import { ADDED, CHANGED, DELETED, LARGER, SPARE_PLACES } from "./nested-reading.ts";

/** Writes what turns the field's value of frame `base`, or of any later frame, into its present one. */
export function writeNested(
  writer: BitWriter,
  codec: FieldCodec,
  value: unknown,
  nested: ReadonlyNested,
  base: number,
): void {
  const revision = nested.readRevision();
  writer.bool(nested.revisedIn > base);
  if (nested.revisedIn > base) writer.varUint(revision);
  new ChangeWriter(writer, base, revision).part(codec, value, nested.node);
}

function addsTooMany(splices: readonly Splice[], array: unknown): boolean {
  const places = splices.reduce((sum, { added }) => sum + added, 0);
  return places > SPARE_PLACES && places > (array as unknown[]).length + SPARE_PLACES;
}

class ChangeWriter {
  readonly #writer: BitWriter;
  readonly #base: number;
  readonly #revision: number;

  constructor(writer: BitWriter, base: number, revision: number) {
    this.#writer = writer;
    this.#base = base;
    this.#revision = revision;
  }

  part(codec: FieldCodec, value: unknown, node: ReadonlyNode | undefined): void {
    const writer = this.#writer;
    const { nesting } = codec;
    if (!nesting) return codec.write(writer, value);
    if (nesting.kind === "optional") {
      writer.bool(value !== null);
      if (value !== null) this.part(nesting.item, value, node);
      return;
    }
    const splices = node!.splicesSince?.(this.#base);
    const isWhole = node!.wholeSince > this.#base || (!!splices && addsTooMany(splices, value));
    writer.bool(isWhole);
    if (isWhole) return codec.write(writer, value);
    if (nesting.kind === "struct") this.#struct(nesting, node!);
    else if (splices) this.#array(nesting, node!, splices);
    else this.#map(nesting, node!);
  }

  #struct({ members }: StructNesting, node: ReadonlyNode): void {
    const writer = this.#writer;
    const changes = node.changesSince(this.#base);
    for (let at = 0, next = 0; at < members.length; at++) {
      const change = changes[next]?.key === at ? changes[next++] : undefined;
      writer.bool(!!change);
      if (change) this.part(members[at]![1], change.value, change.node);
    }
  }

  #array({ key, item }: CollectionNesting, node: ReadonlyNode, splices: readonly Splice[]): void {
    const writer = this.#writer;
    for (const { revision, index, removed, added } of splices) {
      writer.bool(true);
      this.#small(this.#revision - revision);
      key.write(writer, index);
      this.#small(removed);
      this.#small(added);
    }
    writer.bool(false);

    let next = 0;
    for (const change of node.changesSince(this.#base)) {
      writer.bool(true);
      writer.bool(change.key === next);
      if (change.key !== next) key.write(writer, change.key);
      this.part(item, change.value, change.node);
      next = (change.key as number) + 1;
    }
    writer.bool(false);
  }

  #map({ key, item }: CollectionNesting, node: ReadonlyNode): void {
    const writer = this.#writer;
    for (const change of node.changesSince(this.#base)) {
      const isDeleted = change.value === undefined;
      writer.uint(isDeleted ? DELETED : change.isAdded ? ADDED : CHANGED, 2);
      key.write(writer, change.key);
      if (!isDeleted) this.part(item, change.value, change.node);
    }
    writer.uint(0, 2);
  }

  #small(count: number): void {
    this.#writer.uint(Math.min(count, LARGER), 2);
    if (count >= LARGER) this.#writer.varUint(count);
  }
}
