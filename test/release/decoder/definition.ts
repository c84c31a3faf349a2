const uint = (bits) => ({ kind: "uint", bits });
const float32 = { kind: "float32" };
const hidden = (field) => ({ ...field, private: true });

export const POSITION = Object.entries({
  $jumps: uint(4),
  status: uint(32),
  x: float32,
  y: float32,
});

const SEAT = Object.entries({
  away: { kind: "bool" },
  corrections: hidden(uint(16)),
  status: hidden(uint(32)),
  x: hidden(float32),
  y: hidden(float32),
});

/** `<` compares strings by UTF-16 code unit. */
export const byName = (parts = {}) => Object.entries(parts).sort(([a], [b]) => (a < b ? -1 : 1));

/** Puts a game's types, events and fields in the order that gives them their numbers. */
export function numberDefinition(game = {}) {
  return {
    types: [
      { name: "$room", fields: byName(game.state) },
      { name: "$seat", fields: SEAT },
      { name: "$player", fields: POSITION },
      ...byName(game.entities).map(([name, fields]) => ({
        name,
        fields: byName({ ...fields, $jumps: uint(4) }),
      })),
    ],
    events: byName(game.events).map(([name, fields]) => ({ name, fields: byName(fields) })),
    input: game.input && byName(game.input),
    params: byName(game.params),
  };
}
