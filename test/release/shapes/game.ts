import { field } from "../decoder/field.ts";

const text = (maxBytes) => field.string({ maxBytes });
const item = field.struct({
  kind: field.enum(["sword", "bow", "wand"]),
  stats: field.struct({ damage: field.uint(8), Weight: field.int(5) }),
  runes: field.array(field.uint(3), { maxLength: 4 }),
});
/** Every kind of field that the release lacks, for whatever carries plain values. */
const parcel = {
  at: field.float64(),
  look: field.json({ maxBytes: 200 }),
  items: field.array(field.optional(item), { maxLength: 2 }),
  counts: field.map(text(9), field.list(field.bool(), { maxLength: 2 }), { maxSize: 3 }),
};

/** With `$jumps` before them, each has the index in its name. */
const numbered = Array.from({ length: 32 }, (_, at) => `f${String(at + 1).padStart(2, "0")}`);

export const game = {
  state: {
    board: field.array(field.uint(11), { maxLength: 1024 }),
    chat: field.array(text(12), { maxLength: 16 }),
    endsAt: field.float64(),
    turn: field.uint(16),
  },
  entities: {
    hero: {
      bag: field.array(item, { maxLength: 7 }),
      skills: field.map(text(9), field.struct({ level: field.uint(4) }), { maxSize: 8 }),
      pet: field.optional(item),
      mark: field.optional(field.uint(5)),
      look: field.json({ maxBytes: 200 }),
      plans: field.private(field.array(field.uint(6), { maxLength: 8 })),
      ammo: field.groupOnly(
        field.map(field.uint(2), field.array(field.bool(), { maxLength: 5 }), { maxSize: 4 }),
      ),
    },
    scroll: { words: field.groupOnly(text(1500)), seal: field.uint(7) },
    wide: {
      ...Object.fromEntries(numbered.map((name) => [name, field.uint(6)])),
      f02: field.groupOnly(field.uint(6)),
      f28: field.groupOnly(field.uint(6)),
      f29: field.private(field.uint(6)),
      f30: field.struct({ x: field.uint(6) }),
      f32: field.private(field.uint(6)),
    },
  },
  events: { parcel, turned: { turn: field.uint(16) } },
  requests: {
    play: { args: parcel, result: { ...parcel, turn: field.uint(16) } },
    refuse: { args: { why: text(9) } },
    crash: {},
    unheard: {},
    wait: { result: { done: field.bool() } },
  },
  input: { number: field.uint(16), aim: field.optional(field.struct({ x: field.int(4) })) },
  params: parcel,
};

/** What an open tab still has. Its types, events, requests and params have other numbers. */
export const olderGame = {
  state: { chat: game.state.chat, turn: game.state.turn, weather: field.bool() },
  entities: { wide: game.entities.wide },
  events: { turned: game.events.turned },
  requests: { refuse: game.requests.refuse },
  params: { look: parcel.look },
};
