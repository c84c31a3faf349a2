/** A value as text, in which a map's order counts and an object's does not. */
export const textOf = (value) =>
  JSON.stringify(value, (_, part) => {
    if (part instanceof Map) return { $map: [...part] };
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });

/** What game code did at both ends, as the decoder must find it in the bytes. */
export class Ledger {
  /** By `player tick`: the last applied input, and by `type id` the text of all that it may see. */
  readonly ticks = new Map();
  /** By `player from`: the text of each event, request and answer. */
  readonly messages = new Map();
  readonly params = new Map();
  /** By `player number`. */
  readonly inputs = new Map();

  constructor(private readonly game) {}

  endTick(room, player, applied, entities) {
    const seen = new Map([["$room 0", textOf({ owner: 0, values: { ...room.state } })]]);
    for (const { type, entity, group } of entities) {
      const shows = ({ groupOnly, private: isPrivate }) =>
        entity.owner === player.id || (groupOnly ? player.groups.has(group) : !isPrivate);
      const fields = Object.entries(this.game.entities[type]).filter(([, spec]) => shows(spec));
      const values = { $jumps: 0, ...Object.fromEntries(fields.map(([it]) => [it, entity[it]])) };
      seen.set(`${type} ${entity.id}`, textOf({ owner: entity.owner ?? 0, values }));
    }
    this.ticks.set(`${player.id} ${room.tick}`, { applied, seen });
  }

  sent(playerId, from, message) {
    const key = `${playerId} ${from}`;
    this.messages.set(key, [...(this.messages.get(key) ?? []), textOf(message)]);
  }
}
