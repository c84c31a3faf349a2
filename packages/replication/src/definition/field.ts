/** A field as plain data, so that a definition works with any copy of this package. */
export type FieldSpec = (
  | { readonly kind: "bool" | "float32" | "float64" | "ref" }
  | { readonly kind: "uint" | "int" | "angle"; readonly bits: number }
  | { readonly kind: "fixed"; readonly min: number; readonly max: number; readonly step: number }
  | { readonly kind: "enum"; readonly names: readonly string[] }
  | { readonly kind: "string" | "bytes" | "json"; readonly maxBytes: number }
  | { readonly kind: "list" | "array"; readonly item: FieldSpec; readonly maxLength: number }
  | { readonly kind: "struct"; readonly fields: Readonly<Record<string, FieldSpec>> }
  | { readonly kind: "optional"; readonly item: FieldSpec }
  | {
      readonly kind: "map";
      readonly key: FieldSpec;
      readonly item: FieldSpec;
      readonly maxSize: number;
    }
) & { readonly private?: true; readonly groupOnly?: true };

/** A field that holds a `Value`. The `value` property exists only for the compiler. */
export type Field<Value = unknown> = FieldSpec & { readonly value?: [Value] };

export type FieldSet = Readonly<Record<string, Field>>;
/** The type of a field's value: `ValueOf<typeof item>`. */
export type ValueOf<F> = F extends { readonly value?: [infer Value] } ? Value : never;
export type Values<Set> = { -readonly [Name in keyof Set]: ValueOf<Set[Name]> };

/** A value that is read-only at every depth. */
export type Frozen<Value> =
  Value extends ReadonlyMap<infer Key, infer Item>
    ? ReadonlyMap<Key, Frozen<Item>>
    : Value extends Uint8Array
      ? Value
      : Value extends object
        ? { readonly [Key in keyof Value]: Frozen<Value[Key]> }
        : Value;

export const field = {
  bool: (): Field<boolean> => ({ kind: "bool" }),
  /** An integer from 0 to 2^bits - 1. */
  uint: (bits: number): Field<number> => ({ kind: "uint", bits }),
  /** An integer from -2^(bits-1) to 2^(bits-1) - 1. */
  int: (bits: number): Field<number> => ({ kind: "int", bits }),
  float32: (): Field<number> => ({ kind: "float32" }),
  /** Any finite number, exactly: a timestamp, a large sum. */
  float64: (): Field<number> => ({ kind: "float64" }),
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
  /** A small frozen array. Assign a new one to change it. */
  list: <Item>(item: Field<Item>, limit: { maxLength: number }): Field<readonly Item[]> => ({
    ...limit,
    kind: "list",
    item,
  }),
  /** The id of an entity, or null. */
  ref: (): Field<number | null> => ({ kind: "ref" }),

  /** An object with these fields. Edit it in place. */
  struct: <Set extends FieldSet>(fields: Set): Field<Values<Set>> => ({ kind: "struct", fields }),
  /** An array. Edit it in place. */
  array: <Item>(item: Field<Item>, limit: { maxLength: number }): Field<Item[]> => ({
    ...limit,
    kind: "array",
    item,
  }),
  /** A `Map` whose keys are a `string`, `uint`, `enum` or `ref`. Edit it in place. */
  map: <Key extends string | number | null, Item>(
    key: Field<Key>,
    item: Field<Item>,
    limit: { maxSize: number },
  ): Field<Map<Key, Item>> => ({ ...limit, kind: "map", key, item }),
  /** That field, or null, as which it starts. */
  optional: <Item>(item: Field<Item>): Field<Item | null> => ({ kind: "optional", item }),
  /** Any JSON value, frozen. It starts as null. Assign a new one to change it. */
  json: <Value = unknown>(limit: { maxBytes: number }): Field<Frozen<Value> | null> => ({
    ...limit,
    kind: "json",
  }),

  /** A field of an entity that only its owner is sent. Others read `undefined`. */
  private: <Value>(inner: Field<Value>): Field<Value> & { readonly private: true } => ({
    ...inner,
    private: true,
  }),
  /** A field of an entity that only its owner and its group are sent. Others read `undefined`. */
  groupOnly: <Value>(inner: Field<Value>): Field<Value> & { readonly groupOnly: true } => ({
    ...inner,
    groupOnly: true,
  }),
};
