import { BitWriter } from "@rask/protocol-codec";
import { bitsFor, clamp, type FieldCodec, type Scale, type Warn } from "./field-codec.ts";
import type { FieldSpec } from "./field.ts";
import { badValue, malformed } from "./game-error.ts";
import { frozenJson } from "./json.ts";

export type ScalarSpec = Exclude<FieldSpec, { item: FieldSpec } | { kind: "struct" }>;

const TURN = 2 * Math.PI;
const FLOAT32_MAX = 3.4028234663852886e38;
/** A number this many times beyond its field's range is of another kind than the field was made for. */
const FAR_BEYOND = 100;
/** Timestamps lie above this, in seconds too. A float32 keeps them only to the minute. */
const TIMESTAMP = 1e9;
// It holds nothing between calls.
const floats = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The bits of a float rise with its size, so the negative ones are turned round. */
function float32Scale(path: string): Scale {
  return {
    count: 2 ** 32,
    stepOf: (value) => {
      floats.setFloat32(0, value as number);
      const bits = floats.getInt32(0);
      return bits < 0 ? ~bits : bits + 2 ** 31;
    },
    valueAt: (step) => {
      floats.setInt32(0, step < 2 ** 31 ? ~step : step - 2 ** 31);
      const value = floats.getFloat32(0);
      return Number.isFinite(value) ? value : malformed(path);
    },
  };
}

/** The codec of a field that has no parts. */
export function scalarCodec(path: string, spec: ScalarSpec, warn?: Warn): FieldCodec {
  const refuse = (wanted: string): never => badValue(path, wanted);
  const number = (value: unknown): number =>
    typeof value === "number" && !Number.isNaN(value) ? value : refuse("a number");
  const atMost = (value: number, max: number): number => (value <= max ? value : malformed(path));
  const straight = (from: number, to: number): number => to - from;
  const warnOnce = (value: number, stored: number): void => {
    warn?.(`${path} was given ${value} and holds ${stored}. For such numbers use field.float64().`);
    warn = undefined;
  };
  const within = (given: unknown, min: number, max: number): number => {
    const value = number(given);
    if (value >= min && value <= max) return value;
    const stored = clamp(value, min, max);
    if (Number.isFinite(value) && Math.abs(value) > FAR_BEYOND * Math.max(-min, max)) {
      warnOnce(value, stored);
    }
    return stored;
  };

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
      scale: typeof initial === "number" ? { count: max + 1, stepOf: indexOf, valueAt } : undefined,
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
        // No character takes more than three bytes for each of its units.
        if (3 * (stored as string).length <= maxBytes) return stored;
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
        (value) => Math.round(within(value, min, min + max)) - min + 0,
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
        (value) => Math.min(Math.round((within(value, min, spec.max) - min) / step), max),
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
        scale: float32Scale(path),
        store: (given) => {
          const value = number(given);
          // Adding 0 turns -0 into 0, so that equal values have equal bits.
          const stored = Math.fround(clamp(value, -FLOAT32_MAX, FLOAT32_MAX)) + 0;
          if (value > TIMESTAMP && value !== stored && value < 2 ** 53) warnOnce(value, stored);
          return stored;
        },
        write: (writer, value: number) => writer.float32(value),
        read: (reader) => {
          const value = reader.float32();
          return Number.isFinite(value) ? value : malformed(path);
        },
        difference: straight,
      };
    case "float64":
      return {
        initial: 0,
        maxBits: 64,
        store: (value) => clamp(number(value), -Number.MAX_VALUE, Number.MAX_VALUE) + 0,
        write: (writer, value: number) => {
          floats.setFloat64(0, value);
          writer.uint(floats.getUint32(4), 32);
          writer.uint(floats.getUint32(0), 32);
        },
        read: (reader) => {
          floats.setUint32(4, reader.uint(32));
          floats.setUint32(0, reader.uint(32));
          const value = floats.getFloat64(0);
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
    case "json": {
      const text = sized(spec.maxBytes, "", "text", String);
      const store = (value: unknown): unknown => {
        const stored = frozenJson(path, value);
        if (stored !== null) text.store(JSON.stringify(stored));
        return stored;
      };
      return {
        initial: null,
        maxBits: text.maxBits,
        store,
        write: (writer, value) => writer.text(value === null ? "" : JSON.stringify(value)),
        read: (reader) => {
          const json = text.read(reader);
          try {
            // Its text may grow when it is written again, as 1e20 does.
            return json ? store(JSON.parse(json)) : null;
          } catch {
            return malformed(path);
          }
        },
      };
    }
  }
}
