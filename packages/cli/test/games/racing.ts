import { defineGame, field } from "@rask/server";

export const game = defineGame({
  state: { inputs: field.uint(32) },
  events: { crash: {} },
  input: {
    boost: field.bool(),
    gear: field.uint(3),
    lean: field.int(32),
    steer: field.float32(),
    aim: field.angle(),
    throttle: field.fixed({ min: 0, max: 1, step: 0.1 }),
    tyres: field.enum(["dry", "wet"]),
    taunt: field.string({ maxBytes: 8 }),
    extra: field.bytes({ maxBytes: 8 }),
    route: field.list(field.uint(4), { maxLength: 2 }),
    target: field.ref(),
    grip: field.struct({ at: field.optional(field.float64()), note: field.json({ maxBytes: 8 }) }),
    laps: field.array(field.uint(4), { maxLength: 2 }),
    bets: field.map(field.ref(), field.uint(4), { maxSize: 2 }),
  },
});

// Like a database pool, this would keep the process alive.
setInterval(() => {}, 1000);

export default {
  game,
  roomCapacity: 3,
  onRoom(room) {
    room.on("tick", () => {
      for (const player of room.players.values()) if (player.nextInput()) room.state.inputs++;
    });
    room.onEvent("crash", () => {
      throw Object.assign(new Error("The car crashed."), { headers: { token: "field-secret" } });
    });
  },
};
