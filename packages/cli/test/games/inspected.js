// Private hands, a large map, and a player's own text in every place that the inspector shows.
const text = { kind: "string", maxBytes: 100 };

export const game = {
  params: { name: text },
  state: { motto: text, clock: { kind: "float64" } },
  entities: {
    hand: { secret: { ...text, private: true } },
    stone: { weight: { kind: "uint", bits: 16 } },
  },
  events: { wave: {} },
};

export default {
  game,
  onRoom(room) {
    room.data.loop = room.data;
    // Too long to walk, and only its first items may be read.
    room.data.grid = Object.defineProperty(new Array(2 ** 30), 8, { get: () => process.exit(1) });
    for (let weight = 0; weight < 250; weight++) room.spawn("stone", { weight });
    room.setInterest((_, type, { weight }) => type !== "stone" || weight < 3);
    room.on("tick", () => room.state.clock++);
    room.on("join", ({ id, params: { name } }) => {
      room.state.motto ||= name;
      room.spawn("hand", { owner: id, secret: `ace of ${name}` });
    });
  },
};
