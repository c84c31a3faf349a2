import { field } from "../decoder/field.ts";

/** Its 803 steps are no power of two, and each is exact in binary. */
const place = field.fixed({ min: -100, max: 100.5, step: 0.25 });
/** With `$jumps` before them, each has the index in its name. */
const numbered = Array.from({ length: 33 }, (_, at) => `f${String(at + 1).padStart(2, "0")}`);

export const game = {
  state: { clock: field.uint(16), notice: field.string({ maxBytes: 1200 }) },
  entities: {
    walker: {
      x: place,
      y: place,
      heading: field.angle(8),
      health: field.int(7),
      // The longest scale that is no track, and the shortest that is one.
      mood: field.uint(4),
      level: field.fixed({ min: 0, max: 16, step: 1 }),
      bag: field.array(field.uint(5), { maxLength: 4 }),
      // These have as many steps as a public field, and yet never move with it.
      gold: field.private(field.int(7)),
      ammo: field.groupOnly(field.uint(8)),
    },
    drone: {
      at: field.struct({
        x: field.float32(),
        Y: field.float32(),
        spin: field.struct({ yaw: field.angle() }),
      }),
      tag: field.struct({ isLit: field.bool(), number: field.uint(8) }),
      meter: field.uint(32),
      time: field.float64(),
    },
    dot: { x: field.uint(10) },
    wide: {
      ...Object.fromEntries(numbered.map((name) => [name, field.uint(3)])),
      f01: field.uint(9),
      f27: field.uint(12),
      f28: field.groupOnly(field.uint(12)),
      f29: field.private(field.uint(12)),
      f30: field.struct({ x: field.uint(6) }),
      f32: field.array(field.bool(), { maxLength: 3 }),
      f33: field.private(field.bool()),
    },
  },
  input: { push: field.int(5), jump: field.bool() },
};
