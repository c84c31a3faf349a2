/** A field as plain data, so that a definition works with any copy of this package. */
export type FieldSpec = (
  | { readonly kind: "bool" | "float32" | "ref" }
  | { readonly kind: "uint" | "int" | "angle"; readonly bits: number }
  | { readonly kind: "fixed"; readonly min: number; readonly max: number; readonly step: number }
  | { readonly kind: "enum"; readonly names: readonly string[] }
  | { readonly kind: "string" | "bytes"; readonly maxBytes: number }
  | { readonly kind: "list"; readonly item: FieldSpec; readonly maxLength: number }
) & { readonly private?: true };

/** A field that holds a `Value`. The `value` property exists only for the compiler. */
export type Field<Value = unknown> = FieldSpec & { readonly value?: [Value] };

export const field = {
  bool: (): Field<boolean> => ({ kind: "bool" }),
  /** An integer from 0 to 2^bits - 1. */
  uint: (bits: number): Field<number> => ({ kind: "uint", bits }),
  /** An integer from -2^(bits-1) to 2^(bits-1) - 1. */
  int: (bits: number): Field<number> => ({ kind: "int", bits }),
  float32: (): Field<number> => ({ kind: "float32" }),
  /** A number from `min` to `max` in steps of `step`, in as few bits as that takes. */
  fixed: (range: { min: number; max: number; step: number }): Field<number> => ({
    ...range,
    kind: "fixed",
  }),
  /** Radians, wrapped to above -π and up to π, in 2^bits steps. */
  angle: (bits: number = 12): Field<number> => ({ kind: "angle", bits }),
  enum: <const Name extends string>(names: readonly Name[]): Field<Name> => ({
    kind: "enum",
    names,
  }),
  /** Text of at most `maxBytes` bytes of UTF-8. */
  string: (limit: { maxBytes: number }): Field<string> => ({ ...limit, kind: "string" }),
  /** Reading gives a copy. Assign to change it. */
  bytes: (limit: { maxBytes: number }): Field<Uint8Array> => ({ ...limit, kind: "bytes" }),
  /** A frozen array. Assign a new one to change it. */
  list: <Item>(item: Field<Item>, limit: { maxLength: number }): Field<readonly Item[]> => ({
    ...limit,
    kind: "list",
    item,
  }),
  /** The id of an entity, or null. */
  ref: (): Field<number | null> => ({ kind: "ref" }),
  /** A field of an entity that only its owner is sent. Others read `undefined`. */
  private: <Value>(inner: Field<Value>): Field<Value> & { readonly private: true } => ({
    ...inner,
    private: true,
  }),
};
