import type { BitReader, BitWriter } from "@rask/protocol-codec";

/** How the values of one field are stored and sent. */
export interface FieldCodec<Value = unknown> {
  readonly initial: Value;
  readonly maxBits: number;
  /** A copy of the value as clients will see it. Throws if it cannot be stored. */
  store(value: unknown): Value;
  write(writer: BitWriter, value: Value): void;
  read(reader: BitReader): Value;
  /** The way from one value to another. Only fields that move smoothly have it. */
  difference?(from: Value, to: Value): number;
  /** Only numbers have one. */
  readonly scale?: Scale;
  readonly nesting?: Nesting;
}

/** A field's values in order, numbered from 0. */
export interface Scale {
  readonly count: number;
  stepOf(value: unknown): number;
  valueAt(step: number): unknown;
}

export interface StructNesting {
  readonly kind: "struct";
  readonly path: string;
  readonly members: readonly (readonly [name: string, codec: FieldCodec])[];
}

export interface CollectionNesting {
  readonly kind: "array" | "map";
  readonly path: string;
  /** For an array, its indexes and lengths. */
  readonly key: FieldCodec;
  readonly item: FieldCodec;
  readonly maxCount: number;
}

/** The parts of a field that has any. */
export type Nesting =
  StructNesting | CollectionNesting | { readonly kind: "optional"; readonly item: FieldCodec };

/** Tells the developer of a likely mistake. */
export type Warn = (message: string) => void;

/** Whether its values must be copied as game code reads them. */
export function isBytes({ nesting, initial }: FieldCodec): boolean {
  return nesting?.kind === "optional" ? isBytes(nesting.item) : initial instanceof Uint8Array;
}

/** The bits needed for the numbers from 0 to `max`. */
export function bitsFor(max: number): number {
  return 32 - Math.clz32(max);
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}
