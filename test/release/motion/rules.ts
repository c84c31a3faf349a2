import { textOf } from "../shapes/ledger.ts";

const FLOAT32_EXTREMES = [3.4028234663852886e38, -3.4028234663852886e38, 1e-45, 0];

/** Goes round from the end of a range to its start. */
const round = (value, min, size) => min + ((((value - min) % size) + size) % size);

/** The server's game code. All moves while `isBusy()`, and the ledger gets each tick. */
export function runRoom(room, { below, pick }, ledger, isBusy) {
  const entities = [];
  const applied = new Map();
  const players = () => [...room.players.values()];
  const sometimes = (oneIn, action) => below(oneIn) === 0 && action();

  const MOTIONS = {
    walker(walker, pace) {
      sometimes(8, () => Object.assign(pace, { x: below(61) - 30, y: below(3) - 1 }));
      walker.x = round(walker.x + pace.x / 4, -100, 200.75);
      walker.y = round(walker.y + pace.y / 4, -100, 200.75);
      walker.heading += 0.7;
      sometimes(8, () => (walker.health = round(walker.health - 20, -64, 128)));
      sometimes(8, () => (walker.level = (walker.level + 1) % 17));
      sometimes(8, () => (walker.mood = below(16)));
      sometimes(8, () => walker.bag.splice(below(4), 1, below(32)));
      sometimes(4, () => (walker.gold = round(walker.gold + 3, -64, 128)));
      sometimes(4, () => (walker.ammo = (walker.ammo + 255) % 256));
    },
    drone(drone, pace) {
      // The smallest floats are whole steps apart, and the others are not.
      drone.at.x = (round(pace.x++, -8, 16) + 0.5) * 2 ** -148;
      drone.at.Y = below(16) > 0 ? 20 * Math.sin(pace.x / 9) : pick(FLOAT32_EXTREMES);
      drone.at.spin.yaw -= 0.5;
      drone.meter = round(drone.meter - 3, 0, 2 ** 32);
      sometimes(8, () => (drone.tag.number = below(256)));
      sometimes(8, () => (drone.time += 0.1));
    },
    dot: (dot, pace) => (dot.x = round(dot.x + (below(12) > 0 ? pace.x : 300), 0, 1024)),
    wide(wide) {
      if (room.tick % 12 < 6) wide.f27 += 7;
      wide.f01 = (wide.f01 + 5) % 512;
      for (const name of ["f28", "f29"]) sometimes(3, () => (wide[name] += 2));
      sometimes(6, () => (wide.f30.x = below(64)));
      sometimes(6, () => (wide.f31 = below(8)));
      sometimes(6, () => wide.f32.splice(below(3), 1, below(2) === 0));
    },
  };

  function spawn(type, values) {
    const entity = room.spawn(type, values);
    room.setGroup(entity, "red");
    entities.push({ type, entity, group: "red", pace: { x: 1 + below(9), y: 0 } });
  }

  function upset(one, player) {
    pick([
      () => player.groups.delete("red") || player.groups.add("red"),
      () => (one.entity.owner = player.id),
      () => {
        room.despawn(entities.splice(entities.indexOf(one), 1)[0].entity);
        // Leaves a gap among the ids.
        for (let count = 0; count < 40; count++) room.despawn(room.spawn("dot"));
        spawn(one.type);
      },
    ])();
  }

  for (const type of ["dot", "dot", "dot", "dot", "drone"]) spawn(type);
  room.on("join", (player) => {
    player.groups.add("red");
    for (const type of ["walker", "wide"]) spawn(type, { owner: player.id });
  });
  room.on("tick", () => {
    if (isBusy()) {
      room.state.clock += 50;
      if (room.tick % 40 === 0) room.state.notice = String(below(10)).repeat(1100);
      if (room.tick % 12 === 0) upset(pick(entities), pick(players()));
      for (const { type, entity, pace } of entities) MOTIONS[type](entity, pace);
    }
    for (const player of players()) {
      if (player.nextInput()) applied.set(player.id, (applied.get(player.id) ?? 0) + 1);
      ledger.endTick(room, player, applied.get(player.id) ?? 0, entities);
      const { seen } = ledger.ticks.get(`${player.id} ${room.tick}`);
      for (const { id, state } of players().filter((it) => it !== player && it.state)) {
        seen.set(`$player ${id}`, textOf({ owner: id, values: { $jumps: 0, ...state } }));
      }
    }
  });
}
