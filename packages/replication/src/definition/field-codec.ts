import { type BitReader, BitWriter } from "@rask/protocol-codec";
import type { FieldSpec } from "./field.ts";
import { GameError, malformed } from "./game-error.ts";

/** How the values of one field are stored and sent. */
export interface FieldCodec<Value = unknown> {
  readonly initial: Value;
  readonly maxBits: number;
  /** The value as clients will see it. Throws if it cannot be stored. */
  store(value: unknown): Value;
  write(writer: BitWriter, value: Value): void;
  read(reader: BitReader): Value;
  /** The way from one value to another. Only fields that move smoothly have it. */
  difference?(from: Value, to: Value): number;
}

const TURN = 2 * Math.PI;
const FLOAT32_MAX = 3.4028234663852886e38;

/** The bits needed for the numbers from 0 to `max`. */
export function bitsFor(max: number): number {
  return 32 - Math.clz32(max);
}

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

export function fieldCodec(path: string, spec: FieldSpec): FieldCodec {
  const refuse = (wanted: string): never => {
    throw new GameError("BAD_VALUE", `${path} must be ${wanted}.`);
  };
  const number = (value: unknown): number =>
    typeof value === "number" && !Number.isNaN(value) ? value : refuse("a number");
  const atMost = (value: number, max: number): number => (value <= max ? value : malformed(path));
  const straight = (from: number, to: number): number => to - from;

  /** A field whose values are numbered from 0 to `max`. */
  const numbered = <Value>(
    max: number,
    indexOf: (value: unknown) => number,
    valueAt: (index: number) => Value,
    initial: unknown,
    difference?: (from: Value, to: Value) => number,
  ): FieldCodec<Value> => {
    const bits = bitsFor(max);
    return {
      initial: valueAt(indexOf(initial)),
      maxBits: bits,
      store: (value) => valueAt(indexOf(value)),
      write: (writer, value) => writer.uint(indexOf(value), bits),
      read: (reader) => valueAt(atMost(reader.uint(bits), max)),
      difference,
    };
  };

  /** A field that is sent as a length and that many bytes. */
  const sized = <Value>(
    maxBytes: number,
    initial: Value,
    method: "text" | "bytes",
    copy: (value: unknown) => Value,
  ): FieldCodec<Value> => {
    const maxBits = 8 * (Math.ceil(bitsFor(maxBytes) / 7) + maxBytes);
    const write = (writer: BitWriter, value: Value): void => writer[method](value as never);
    return {
      initial,
      maxBits,
      store: (value) => {
        const stored = copy(value);
        const writer = new BitWriter();
        write(writer, stored);
        return writer.bitLength <= maxBits ? stored : refuse(`at most ${maxBytes} bytes long`);
      },
      write,
      read: (reader) => {
        const before = reader.bitsLeft;
        const value = reader[method]() as Value;
        atMost(before - reader.bitsLeft, maxBits);
        return value;
      },
    };
  };

  switch (spec.kind) {
    case "bool":
      return numbered(
        1,
        (value) => (typeof value === "boolean" ? +value : refuse("true or false")),
        (index) => index === 1,
        false,
      );
    case "uint":
    case "int": {
      const max = 2 ** spec.bits - 1;
      const min = spec.kind === "int" ? -(2 ** (spec.bits - 1)) : 0;
      return numbered(
        max,
        (value) => clamp(Math.round(number(value)) - min, 0, max),
        (index) => index + min,
        0,
      );
    }
    case "fixed": {
      const { min, step } = spec;
      const max = Math.floor((spec.max - min) / step + 1e-6);
      const perUnit = 1 / step;
      return numbered(
        max,
        (value) => clamp(Math.round((number(value) - min) / step), 0, max),
        // Dividing by 10 gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
        (index) =>
          clamp(step < 1 ? (min * perUnit + index) / perUnit : min + index * step, min, spec.max),
        0,
        straight,
      );
    }
    case "angle": {
      const steps = 2 ** spec.bits;
      return numbered(
        steps - 1,
        (value) => {
          const index = Math.round((number(value) / TURN) * steps) % steps;
          return Number.isNaN(index) ? refuse("finite") : (index + steps) % steps;
        },
        (index) => ((index > steps / 2 ? index - steps : index) / steps) * TURN,
        0,
        (from, to) => to - from - TURN * Math.round((to - from) / TURN),
      );
    }
    case "enum": {
      const { names } = spec;
      return numbered(
        names.length - 1,
        (value) => {
          const index = names.indexOf(value as string);
          return index < 0 ? refuse(`one of ${names.join(", ")}`) : index;
        },
        (index) => names[index],
        names[0],
      );
    }
    case "float32":
      return {
        initial: 0,
        maxBits: 32,
        // Adding 0 turns -0 into 0, so that equal values have equal bits.
        store: (value) => Math.fround(clamp(number(value), -FLOAT32_MAX, FLOAT32_MAX)) + 0,
        write: (writer, value: number) => writer.float32(value),
        read: (reader) => {
          const value = reader.float32();
          return Number.isFinite(value) ? value : malformed(path);
        },
        difference: straight,
      };
    case "ref":
      return {
        initial: null,
        maxBits: 64,
        store: (value) =>
          value === null || (Number.isSafeInteger(value) && (value as number) > 0)
            ? value
            : refuse("an entity's id or null"),
        write: (writer, value: number | null) => writer.varUint(value ?? 0),
        read: (reader) => reader.varUint() || null,
      };
    case "string":
      return sized(spec.maxBytes, "", "text", (value) =>
        // UTF-8 cannot hold half of a surrogate pair.
        typeof value === "string" ? value.replace(/\p{Cs}/gu, "\ufffd") : refuse("a string"),
      );
    case "bytes":
      return sized(spec.maxBytes, new Uint8Array(), "bytes", (value) =>
        (value as Uint8Array | undefined)?.[Symbol.toStringTag] === "Uint8Array"
          ? new Uint8Array(value as Uint8Array)
          : refuse("a Uint8Array"),
      );
    case "list": {
      const { maxLength } = spec;
      const item = fieldCodec(`${path}[]`, spec.item);
      const bits = bitsFor(maxLength);
      return {
        initial: Object.freeze([]),
        maxBits: bits + maxLength * item.maxBits,
        store: (value) =>
          Array.isArray(value) && value.length <= maxLength
            ? Object.freeze(Array.from(value, (each) => item.store(each)))
            : refuse(`an array of at most ${maxLength} items`),
        write: (writer, value: unknown[]) => {
          writer.uint(value.length, bits);
          for (const each of value) item.write(writer, each);
        },
        read: (reader) => {
          const length = atMost(reader.uint(bits), maxLength);
          return Object.freeze(Array.from({ length }, () => item.read(reader)));
        },
      };
    }
  }
}

/** Whether two stored values are the same. */
export function sameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const [left, right] = [a as unknown[], b as unknown[]];
  return left.length === right.length && left.every((item, index) => item === right[index]);
}

/** A stored value in a form that game code cannot change behind the store's back. */
export function exposed(value: unknown): unknown {
  return value instanceof Uint8Array ? value.slice() : value;
}
