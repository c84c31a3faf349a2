import { field } from "./field.ts";

export const POSITION = Object.entries({
  $jumps: field.uint(4),
  status: field.uint(32),
  x: field.float32(),
  y: field.float32(),
});

const SEAT = Object.entries({
  away: field.bool(),
  corrections: field.private(field.uint(16)),
  status: field.private(field.uint(32)),
  x: field.private(field.float32()),
  y: field.private(field.float32()),
});

/** `<` compares strings by UTF-16 code unit. */
export const byName = (parts = {}) => Object.entries(parts).sort(([a], [b]) => (a < b ? -1 : 1));

/** Puts a game's types, events, requests and fields in the order that gives them their numbers. */
export function numberDefinition(game = {}) {
  return {
    types: [
      { name: "$room", fields: byName(game.state) },
      { name: "$seat", fields: SEAT },
      { name: "$player", fields: POSITION },
      ...byName(game.entities).map(([name, fields]) => ({
        name,
        fields: byName({ ...fields, $jumps: field.uint(4) }),
      })),
    ],
    events: byName(game.events).map(([name, fields]) => ({ name, fields: byName(fields) })),
    requests: byName(game.requests).map(([name, { args, result }]) => ({
      name,
      args: byName(args),
      result: byName(result),
    })),
    input: game.input && byName(game.input),
    params: byName(game.params),
  };
}
